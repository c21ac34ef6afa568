#pragma once

#include <cstdint>

namespace dmarc {

inline constexpr std::int64_t kMiB = std::int64_t{1} << 20;

struct Limits {
  std::int64_t delivery_bytes = 64 * kMiB;
  std::int64_t unpacked_bytes = 256 * kMiB;  // from one delivery, over all its containers
  std::int64_t container_depth = 8;
  std::int64_t xml_depth = 64;
  std::int64_t xml_elements = 5'000'000;
  std::int64_t listing_bytes = 128 * kMiB;  // one page of a provider's listing
  std::int64_t memory_bytes = 512 * kMiB;   // shared by all workers; one delivery may always proceed alone
};

}  // namespace dmarc
