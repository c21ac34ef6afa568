#pragma once

#include <cstdint>
#include <list>
#include <optional>

#include "dmarc/limits.hpp"

// How Limits::memory_bytes is spent: half on unpacking and parsing, a quarter on what waits for its
// transaction, and the rest on downloads.
namespace dmarc::sync {

struct QueueLimits {
  std::int64_t ahead_bytes;     // past this, nothing more is listed or downloaded ahead of need
  std::int64_t prepared_bytes;  // past this, even part of a page is committed
};

// For each of `runs` at once.
constexpr QueueLimits queue_limits(const Limits& limits, int runs) {
  return {limits.memory_bytes / 16 / runs, limits.memory_bytes / 4 / runs};
}

// One delivery's share of the half that all of the process's parsers have between them.
class Reservation {
 public:
  explicit Reservation(const Limits& limits) : capacity_(limits.memory_bytes / 2) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  // Waits until that much is free. The oldest reservation never waits, so there is no deadlock.
  void grow(std::int64_t bytes);

 private:
  std::int64_t capacity_;
  std::int64_t wanted_ = 0;
  std::optional<std::list<std::int64_t>::iterator> held_;
};

}  // namespace dmarc::sync
