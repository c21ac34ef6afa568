#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <string>

#include "dmarc/ledger.hpp"

// What the tests that break things on purpose share.
namespace dmarc::test {

// How much to do: tools/soak raises these through the environment.
std::int64_t setting(const char* variable, std::int64_t quick);

// The same numbers on every platform, which the standard's distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(bound));
  }
  bool chance(int percent) { return below(100) < percent; }
  template <class Range>
  auto& among(Range& range) {
    return *std::next(std::begin(range), below(std::ssize(range)));
  }

 private:
  std::mt19937_64 engine_;
};

// Puts this program's temporary folders in memory where it can, since they are synced thousands of times.
void keep_files_in_memory();

Ledger open_ledger(const std::string& config_path);

// What `verify` finds, a line for each fault; empty for a whole ledger.
std::string damage_in(Ledger& ledger);

// All that two runs on the same input must agree on, as text: versions, conflicts, quarantine and revisions.
std::string state_of(Ledger& ledger);

}  // namespace dmarc::test
