#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace dmarc {

using Time = std::chrono::sys_seconds;
using Day = std::chrono::sys_days;
using Duration = std::chrono::seconds;

constexpr Time from_epoch(std::int64_t seconds) {
  return Time{Duration{seconds}};
}
constexpr std::int64_t to_epoch(Time time) {
  return time.time_since_epoch().count();
}
constexpr Day day_of(Time time) {
  return std::chrono::floor<std::chrono::days>(time);
}

Time now();

std::string format_time(Time time);              // 2026-11-01T00:00:00Z
std::string format_day(Day day);                 // 2026-11-01
std::string format_duration(Duration duration);  // 2d 4h: the two largest units

// RFC 3339 (a time without a zone is UTC), a bare date, or epoch seconds. Fractions are dropped.
std::optional<Time> parse_time(std::string_view text);

// One or more of 90s, 5m, 4h, 7d, 2w.
std::optional<Duration> parse_duration(std::string_view text);

// A run of UTC days, both ends included.
struct Period {
  Day first;
  Day last;

  // 2026-11, 2026-11-05, 2026-11-01..2026-11-07, last-month, last-week (Monday to Sunday) or yesterday.
  // Throws a usage error for anything else.
  static Period parse(std::string_view text);
  static Period last_days(int count);  // up to and including today
  static Period month_of(Day day);

  [[nodiscard]] bool contains(Day day) const { return first <= day && day <= last; }
  [[nodiscard]] bool is_month() const;
  [[nodiscard]] Time end() const { return last + std::chrono::days{1}; }
  [[nodiscard]] Period previous() const;   // the month before a month, else as many days before
  [[nodiscard]] std::string name() const;  // the shortest form that parse() reads

  friend bool operator==(const Period&, const Period&) = default;
};

}  // namespace dmarc
