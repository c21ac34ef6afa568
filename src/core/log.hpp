#pragma once

#include <array>
#include <string>
#include <string_view>

// Lines go to standard error, with secrets masked and control characters spelled out.
namespace dmarc::log {

enum class Level { debug, info, warning, error };
constexpr auto names_of(Level) {
  return std::array{"debug", "info", "warning", "error"};
}

enum class Format { text, json };
constexpr auto names_of(Format) {
  return std::array{"text", "json"};
}

void configure(Level least, Format format);

void debug(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

}  // namespace dmarc::log
