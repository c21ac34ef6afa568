#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "dmarc/config.hpp"
#include "dmarc/error.hpp"
#include "net/url.hpp"
#include "notify/letter.hpp"

namespace dmarc::net {
class Curl;
}

namespace dmarc::notifying {

// Checks the keys of [smtp], which may be absent.
void validate_smtp(const Settings& smtp);

// One connection to the server under [smtp].
class Mailer {
 public:
  Mailer(const Settings& smtp, const std::stop_token& stop);
  ~Mailer();

  // Throws `refused` where the server will never take this letter. Once the connection or the login has
  // failed, every later call fails at once.
  void send(const Letter& letter, const Mailbox& to);

 private:
  net::Url url_;
  Mailbox from_;
  bool needs_tls_ = true;
  std::unique_ptr<net::Curl> curl_;
  std::optional<Error> broken_;
};

}  // namespace dmarc::notifying
