#pragma once

#include <memory>
#include <string>

#include "samples/process.hpp"

namespace dmarc::samples {

// Debian's dnsmasq on loopback, with a few names. It is down until it is started, and has no server to pass a
// question on to.
class DnsServer {
 public:
  void start();
  [[nodiscard]] std::string toml(bool on = true) const;  // [lookup]
  [[nodiscard]] bool was_asked() const;

 private:
  int port_ = free_port();
  std::unique_ptr<Process> process_;
};

}  // namespace dmarc::samples
