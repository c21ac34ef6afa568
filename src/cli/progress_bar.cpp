#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "core/text.hpp"

namespace dmarc::cli {
namespace {

constexpr int kWidth = 20;
constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressBar::show(const Progress& progress) {
  if (!terminal_) return;
  const std::int64_t read = progress.counts.read;
  std::string bar(kWidth, ' ');
  if (progress.remaining > 0) {
    const double all = static_cast<double>(read) + static_cast<double>(*progress.remaining);
    std::fill_n(bar.begin(), static_cast<int>(kWidth * static_cast<double>(read) / all), '=');
  } else {
    bar[frame_++ % kWidth] = '=';
  }
  const std::string line =
      fmt::format("{}{} [{}] {} read, {} new", kClearLine, shorten(progress.provider, 20), bar,
                  group_digits(read), group_digits(progress.counts.tally.new_reports));
  std::fputs(line.c_str(), stderr);
  shown_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(shown_, false)) std::fputs(kClearLine, stderr);
}

}  // namespace dmarc::cli
