#include "dmarc/time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/glib.hpp"
#include "core/text.hpp"

namespace dmarc {
namespace {

struct Unit {
  char letter;
  std::int64_t seconds;
};
constexpr std::array<Unit, 5> kUnits{{{'w', 604'800}, {'d', 86'400}, {'h', 3600}, {'m', 60}, {'s', 1}}};
constexpr std::int64_t kYear10000 = 253'402'300'800;

}  // namespace

std::string format_day(Day day) {
  const std::chrono::year_month_day date{day};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string format_time(Time time) {
  const std::chrono::hh_mm_ss clock{time - day_of(time)};
  return fmt::format("{}T{:02}:{:02}:{:02}Z", format_day(day_of(time)), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count());
}

std::string format_duration(Duration duration) {
  const std::int64_t seconds = std::max<std::int64_t>(duration.count(), 0);
  for (std::size_t index = 1; index + 1 < kUnits.size(); ++index) {
    const Unit large = kUnits[index];
    const Unit small = kUnits[index + 1];
    if (seconds < large.seconds) continue;
    const std::int64_t rest = seconds % large.seconds / small.seconds;
    return fmt::format("{}{}", seconds / large.seconds, large.letter) +
           (rest > 0 ? fmt::format(" {}{}", rest, small.letter) : "");
  }
  return fmt::format("{}s", seconds);
}

std::optional<Time> parse_time(std::string_view text) {
  text = trim(text);
  if (const auto seconds = parse_integer(text.substr(0, text.find('.')))) {
    if (*seconds < 0 || *seconds >= kYear10000) return std::nullopt;
    return from_epoch(*seconds);
  }
  std::string iso = take_string(g_ascii_strup(std::string(text).c_str(), -1));
  if (iso.size() == 10) iso += "T00:00:00";
  if (iso.size() == 16 && iso[13] == ':') iso += ":00";
  const Handle<GTimeZone, g_time_zone_unref> utc{g_time_zone_new_utc()};
  const Handle<GDateTime, g_date_time_unref> parsed{g_date_time_new_from_iso8601(iso.c_str(), utc.get())};
  if (!parsed) return std::nullopt;
  return from_epoch(g_date_time_to_unix(parsed.get()));
}

std::optional<Duration> parse_duration(std::string_view text) {
  const std::string lower = ascii_lower(text);
  std::string_view rest = trim(lower);
  if (rest == "0") return Duration{0};
  std::int64_t seconds = 0;
  do {
    const auto unit_at = rest.find_first_not_of("0123456789 ");
    if (unit_at == std::string_view::npos) return std::nullopt;
    const auto number = parse_integer(trim(rest.substr(0, unit_at)));
    const auto* unit = std::ranges::find(kUnits, rest[unit_at], &Unit::letter);
    if (!number || unit == kUnits.end() || *number > (kYear10000 - seconds) / unit->seconds)
      return std::nullopt;
    seconds += *number * unit->seconds;
    rest.remove_prefix(unit_at + 1);
  } while (!rest.empty());
  return Duration{seconds};
}

}  // namespace dmarc
