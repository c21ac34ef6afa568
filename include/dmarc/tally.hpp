#pragma once

#include <cstdint>

namespace dmarc {

// What became of some deliveries. All but `deliveries` count parts, and each part is in exactly one.
struct Tally {
  std::int64_t deliveries = 0;  // newly stored
  std::int64_t new_reports = 0;
  std::int64_t duplicates = 0;  // copies from another provider too
  std::int64_t conflicts = 0;   // those decided by rule too
  std::int64_t quarantined = 0;
  std::int64_t other = 0;
  std::int64_t discarded = 0;  // reports on an erased tenant's domains

  [[nodiscard]] std::int64_t parts() const {
    return new_reports + duplicates + conflicts + quarantined + other + discarded;
  }
  Tally& operator+=(const Tally& more) {
    deliveries += more.deliveries;
    new_reports += more.new_reports;
    duplicates += more.duplicates;
    conflicts += more.conflicts;
    quarantined += more.quarantined;
    other += more.other;
    discarded += more.discarded;
    return *this;
  }
};

}  // namespace dmarc
