#pragma once

#include <cstdint>
#include <limits>

namespace dmarc {

// A number of messages. Anyone can send a report, so sums stop at kMaxCount and never wrap.
using Count = std::int64_t;
inline constexpr Count kMaxCount = std::numeric_limits<Count>::max();

constexpr Count capped_add(Count left, Count right) {
  return left > kMaxCount - right ? kMaxCount : left + right;
}

}  // namespace dmarc
