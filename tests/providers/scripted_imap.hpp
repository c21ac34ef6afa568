#pragma once

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/files.hpp"

namespace dmarc::test {

// An IMAP server on loopback for the replies that Dovecot does not give. Its inbox holds UIDs 4 and 7.
class ScriptedImap {
 public:
  using Replies = std::map<std::string, std::string>;
  static constexpr const char* kHangUp = "(hang up)";

  // For each line that it receives, less its tag, it sends the reply under the longest key that the line
  // starts with. There `$` stands for the tag, and a final kHangUp closes the connection.
  explicit ScriptedImap(Replies replies = {});
  ~ScriptedImap();

  [[nodiscard]] std::string toml(const std::string& login = "password = \"s3cr3t-word\"\n") const;
  [[nodiscard]] std::vector<std::string> received() const;  // without their tags

 private:
  void serve(const Descriptor& client);
  std::string reply_to(std::string line, std::string& tag);

  Replies replies_;
  Descriptor listener_;
  int port_ = 0;
  mutable std::mutex mutex_;
  std::vector<std::string> received_;
  std::jthread thread_;
};

}  // namespace dmarc::test
