#pragma once

#include <memory>
#include <string>

#include "net/oauth.hpp"
#include "providers/imap/connection.hpp"

namespace dmarc::providers::imap {

// Logs in by password or by OAuth token, as the settings say.
class Login {
 public:
  static void validate(const Settings& settings);
  Login(const Settings& settings, net::Url url, const net::Transport& transport);

  [[nodiscard]] const std::string& user() const { return user_; }
  void perform(Connection& connection) const;  // throws denied

 private:
  Response with_password(Connection& connection, const std::string& capabilities) const;
  Response with_token(Connection& connection, const std::string& capabilities,
                      const std::string& token) const;

  Settings settings_;
  net::Url url_;
  std::string user_;
  std::shared_ptr<net::AccessToken> oauth_;
};

}  // namespace dmarc::providers::imap
