#include "core/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <atomic>

#include "core/json_text.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "dmarc/names.hpp"
#include "dmarc/time.hpp"

namespace dmarc::log {
namespace {

std::atomic<Level> least_level = Level::info;
std::atomic<Format> line_format = Format::text;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("dmarc", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  return instance;
}

void write(Level level, std::string_view message) {
  if (level < least_level) return;
  const std::string text = printable(mask_secrets(message));
  if (line_format == Format::text) {
    logger().info("{} {}: {}", format_time(now()), name_of(level), text);
    return;
  }
  std::string quoted;
  append_json_string(quoted, text);
  logger().info(R"({{"time":"{}","level":"{}","message":{}}})", format_time(now()), name_of(level), quoted);
}

}  // namespace

void configure(Level least, Format format) {
  least_level = least;
  line_format = format;
}

void debug(std::string_view message) {
  write(Level::debug, message);
}

void info(std::string_view message) {
  write(Level::info, message);
}

void warning(std::string_view message) {
  write(Level::warning, message);
}

void error(std::string_view message) {
  write(Level::error, message);
}

}  // namespace dmarc::log
