#include "report/xml/remarks.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace dmarc::report {

void Remarks::novelty(std::string_view path, std::string_view value) {
  if (!has_room_for_novelty()) return;
  Novelty found{shorten(path, 100), shorten(value, 40)};
  const auto same = [&](const Novelty& known) {
    return known.path == found.path && known.value == found.value;
  };
  if (std::ranges::none_of(novelties_, same)) novelties_.push_back(std::move(found));
}

void Remarks::move_into(Aggregate& aggregate) {
  for (const Tally& tally : tallies_) {
    std::string detail = shorten(tally.first_place, 200);
    if (tally.count > 1) detail += ", and " + group_digits(tally.count - 1) + " more";
    aggregate.report.repairs.push_back({std::string(tally.kind), std::move(detail)});
  }
  aggregate.novelties = std::move(novelties_);
}

std::string line_at(std::string_view text, std::size_t offset) {
  return "line " + std::to_string(1 + std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace dmarc::report
