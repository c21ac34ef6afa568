#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "report/read.hpp"

namespace dmarc::report {

// Ends the reading of one part. It is thrown and caught within this folder, and leaves it as an outcome.
struct Refusal {
  QuarantineReason reason;
  std::string detail;
};

// What the reading of one delivery may still unpack, and the memory that it holds.
class Budget {
 public:
  Budget(const Limits& limits, const ReserveMemory& reserve) : limits_(limits), reserve_(reserve) {}

  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] std::size_t unpackable() const {
    return static_cast<std::size_t>(std::max<std::int64_t>(limits_.unpacked_bytes - unpacked_, 0));
  }
  void unpacked(std::size_t bytes) { unpacked_ += static_cast<std::int64_t>(bytes); }
  // The most that a document may grow to, when it is decoded or mended.
  [[nodiscard]] std::size_t largest_copy() const {
    return static_cast<std::size_t>(std::max(limits_.unpacked_bytes, Limits{}.unpacked_bytes));
  }

  // Only what exceeds the most held so far is reserved, so the reservations add up to the peak.
  void hold(std::size_t bytes) {
    if ((held_ + bytes) / 5 > largest_copy() / 2) {
      throw Refusal{QuarantineReason::over_limit,
                    "reading it would take more memory than 2.5 times the limit on unpacked bytes"};
    }
    held_ += bytes;
    if (held_ <= reserved_) return;
    const std::size_t more = std::max(held_ - reserved_, kGrain);
    if (reserve_) reserve_(static_cast<std::int64_t>(more));
    reserved_ += more;
  }
  void release(std::size_t bytes) { held_ -= bytes; }

 private:
  static constexpr std::size_t kGrain = std::size_t{256} << 10U;

  const Limits& limits_;
  const ReserveMemory& reserve_;
  std::int64_t unpacked_ = 0;
  std::size_t held_ = 0;
  std::size_t reserved_ = kGrain;  // a usual report stays below this, and never asks
};

// Memory that is held until the end of a scope.
class Hold {
 public:
  explicit Hold(Budget& budget, std::size_t bytes = 0) : budget_(budget) { add(bytes); }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { budget_.release(bytes_); }

  void add(std::size_t bytes) {
    budget_.hold(bytes);
    bytes_ += bytes;
  }

 private:
  Budget& budget_;
  std::size_t bytes_ = 0;
};

}  // namespace dmarc::report
