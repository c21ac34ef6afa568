#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "net/http.hpp"

namespace dmarc::net {

// An OAuth access token, fetched when first needed and again before it runs out. Any thread may use it.
class AccessToken {
 public:
  // `grant` gives the form for each request to `endpoint`; `remedy` says what to check if it is refused.
  AccessToken(const Transport& transport, const Url& endpoint, std::function<Fields()> grant,
              std::string remedy);

  // Both throw denied or unavailable.
  std::string current();
  // Another than `refused`. Threads that were refused together share one renewal.
  std::string replace(const std::string& refused);

 private:
  void renew();

  HttpClient client_;
  Url endpoint_;
  std::function<Fields()> grant_;
  std::string remedy_;
  std::mutex mutex_;
  std::string token_;
  Time renew_at_;
};

// Microsoft's application login: directory_id, client_id, login_url, and client_secret or certificate.
inline const std::vector<std::string_view> kMicrosoftKeys{
    "directory_id",     "client_id",   "client_secret",    "client_secret_file", "certificate",
    "certificate_file", "private_key", "private_key_file", "login_url"};
void validate_microsoft_login(const Settings& settings);
std::shared_ptr<AccessToken> microsoft_login(const Settings& settings, const Transport& transport,
                                             const std::string& scope);

// Google's logins: service_account, or client_id, client_secret and refresh_token; token_url. The refresh
// token grant is the standard one, so it serves other token URLs too.
inline const std::vector<std::string_view> kGoogleKeys{
    "service_account",    "service_account_file", "client_id",          "client_secret",
    "client_secret_file", "refresh_token",        "refresh_token_file", "token_url"};
void validate_google_login(const Settings& settings);
std::shared_ptr<AccessToken> google_login(const Settings& settings, const Transport& transport,
                                          const std::string& scope, const std::string& mailbox);

}  // namespace dmarc::net
