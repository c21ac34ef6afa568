#pragma once

#include <chrono>
#include <stop_token>

#include "dmarc/time.hpp"

namespace dmarc {

// The seam through which now() and every wait reach the time, so that a test can run days in an instant.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Time now() = 0;
  virtual void sleep(std::chrono::milliseconds length, std::stop_token stop) = 0;
};

// For the whole process. Null puts the system's clock back.
void use_clock(Clock* clock);

// Returns false if it was cut short by `stop`.
bool sleep_for(std::chrono::milliseconds length, const std::stop_token& stop = {});

}  // namespace dmarc
