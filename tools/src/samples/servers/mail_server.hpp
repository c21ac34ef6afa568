#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "samples/process.hpp"
#include "samples/temp_dir.hpp"

namespace dmarc::samples {

struct ReceivedMail {
  std::string raw;
  std::multimap<std::string, std::string> headers;  // decoded; X-RcptTo is the envelope's recipient
  std::string text;
  std::string attachment;

  [[nodiscard]] std::string header(const std::string& name) const;
};

// Debian's aiosmtpd on loopback. It is down until it is started.
class MailServer {
 public:
  void start(const Arguments& options = {});
  [[nodiscard]] std::string toml(std::string_view scheme = "smtp") const;  // [smtp], open to more keys
  [[nodiscard]] std::vector<ReceivedMail> mails(std::string_view recipient = {}) const;

 private:
  TempDir folder_;
  int port_ = free_port();
  std::unique_ptr<Process> process_;
};

}  // namespace dmarc::samples
