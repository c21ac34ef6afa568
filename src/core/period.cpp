#include <fmt/core.h>

#include "core/text.hpp"
#include "dmarc/error.hpp"
#include "dmarc/time.hpp"

namespace dmarc {
namespace {

using std::chrono::days;

// A month or a day. The year must come first: 01/02/2026 could be either of two days.
std::optional<Period> parse_date(std::string_view text) {
  const auto fields = split(trim(text), text.find('/') == std::string_view::npos ? '-' : '/');
  if (fields.size() < 2 || fields.size() > 3 || fields[0].size() != 4) return std::nullopt;
  const auto year = parse_integer(fields[0]).value_or(0);
  const auto month = parse_integer(fields[1]).value_or(0);
  const auto day = fields.size() == 3 ? parse_integer(fields[2]).value_or(0) : 1;
  if (year < 1970 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const auto date =
      std::chrono::year{static_cast<int>(year)} / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return std::nullopt;
  return fields.size() == 2 ? Period::month_of(date) : Period{date, date};
}

}  // namespace

Period Period::month_of(Day day) {
  const std::chrono::year_month_day date{day};
  const auto month = date.year() / date.month();
  return {month / 1, month / std::chrono::last};
}

Period Period::parse(std::string_view text) {
  const std::string name = ascii_lower(trim(text));
  const Day today = day_of(now());
  if (name == "yesterday") return {today - days{1}, today - days{1}};
  if (name == "last-month") return month_of(today).previous();
  if (name == "last-week") {
    const Day monday = today - (std::chrono::weekday{today} - std::chrono::Monday);
    return {monday - days{7}, monday - days{1}};
  }
  const auto dots = name.find("..");
  const auto from = parse_date(name.substr(0, dots));
  const auto to = dots == std::string::npos ? from : parse_date(name.substr(dots + 2));
  if (!from || !to) {
    throw Error(ErrorKind::usage, fmt::format("\"{}\" is not a period", text),
                "Write 2026-11, 2026-11-05, 2026-11-01..2026-11-07, last-month, last-week or yesterday.");
  }
  if (to->last < from->first) {
    throw Error(ErrorKind::usage, fmt::format("the period {} ends before it begins", text),
                "Put the earlier day first.");
  }
  return {from->first, to->last};
}

Period Period::last_days(int count) {
  const Day today = day_of(now());
  return {today - days{count - 1}, today};
}

bool Period::is_month() const {
  return *this == month_of(first);
}

Period Period::previous() const {
  const Day before = first - days{1};
  return is_month() ? month_of(before) : Period{before - (last - first), before};
}

std::string Period::name() const {
  if (is_month()) return format_day(first).substr(0, 7);
  return first == last ? format_day(first) : format_day(first) + ".." + format_day(last);
}

}  // namespace dmarc
