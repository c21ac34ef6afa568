#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dmarc/time.hpp"

namespace dmarc::samples {

// A place that a provider can read from, on this machine: a real server, or one that follows a vendor's
// documented contract.
class Source {
 public:
  virtual ~Source() = default;

  // Returns a handle for remove(). A mailbox must be given mail.
  virtual std::string add(std::string_view bytes, Time arrived_at) = 0;
  virtual void remove(const std::string& handle) = 0;

  // The lines of a [providers.NAME] table that reads it, `type` included.
  [[nodiscard]] virtual std::string toml() const = 0;
  // What must show up in no output and no database.
  [[nodiscard]] virtual std::vector<std::string> secrets() const = 0;
};

}  // namespace dmarc::samples
