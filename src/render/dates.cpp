#include "render/dates.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>

namespace dmarc::render {
namespace {

using Date = std::chrono::year_month_day;

// Not the locale's: a revision must read the same wherever it is rendered.
std::string_view month_name(const Date& date) {
  constexpr std::array kNames{"January", "February", "March",     "April",   "May",      "June",
                              "July",    "August",   "September", "October", "November", "December"};
  return kNames[static_cast<unsigned>(date.month()) - 1];
}

std::string month_and_year(const Date& date) {
  return fmt::format("{} {}", month_name(date), static_cast<int>(date.year()));
}

}  // namespace

std::string short_date(Day day) {
  return fmt::format("{} {:.3}", static_cast<unsigned>(Date{day}.day()), month_name(day));
}

std::string long_date(Day day) {
  return fmt::format("{} {}", static_cast<unsigned>(Date{day}.day()), month_and_year(day));
}

std::string long_time(Time time) {
  const std::chrono::hh_mm_ss clock{time - day_of(time)};
  return fmt::format("{}, {:02}:{:02} UTC", long_date(day_of(time)), clock.hours().count(),
                     clock.minutes().count());
}

std::string period_title(const Period& period) {
  if (period.is_month()) return month_and_year(period.first);
  if (period.first == period.last) return long_date(period.first);
  return fmt::format("{} to {}", long_date(period.first), long_date(period.last));
}

}  // namespace dmarc::render
