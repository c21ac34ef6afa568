#pragma once

#include <memory>
#include <optional>

#include "samples/process.hpp"
#include "samples/servers/authority.hpp"
#include "samples/servers/source.hpp"

namespace dmarc::samples {

// A real Dovecot on 127.0.0.1, with one user. It takes the password as an OAuth token too.
class Dovecot final : public Source {
 public:
  static constexpr const char* kPassword = "sample-imap-pässword-62d0";
  enum class Security { tls, starttls, none };

  // `folder` must be empty, have a short path, and lie where any user may enter: as root, the server is run
  // as "nobody", who is given the folder.
  explicit Dovecot(std::string folder, Security security = Security::tls);

  // A handle is the mail's file, whose name would change with its flags.
  std::string add(std::string_view bytes, Time arrived_at) override {
    return add_to("INBOX", bytes, arrived_at);
  }
  // `mailbox` is spelled as IMAP does, with dots between its levels. It is created if need be.
  std::string add_to(const std::string& mailbox, std::string_view bytes, Time arrived_at);
  void remove(const std::string& handle) override;
  // Gives the inbox a new UIDVALIDITY.
  void renumber();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::string ca_file() const { return authority_->ca_file(); }
  [[nodiscard]] std::string toml() const override;
  [[nodiscard]] std::vector<std::string> secrets() const override { return {kPassword}; }
  [[nodiscard]] std::string log() const;

 private:
  std::string make_mailbox(const std::string& mailbox) const;
  [[nodiscard]] std::string configuration() const;

  std::string folder_;
  Security security_;
  int port_ = 0;
  int mails_ = 0;
  std::optional<Authority> authority_;
  std::unique_ptr<Process> server_;
};

}  // namespace dmarc::samples
