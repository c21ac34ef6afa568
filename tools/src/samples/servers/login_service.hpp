#pragma once

#include <map>
#include <mutex>

#include "dmarc/time.hpp"
#include "samples/servers/http_server.hpp"

namespace dmarc::samples {

// An OAuth token endpoint with the four grants that Microsoft and Google document. Its tokens last an hour
// by now().
class LoginService {
 public:
  static constexpr const char* kClientId = "sample-client";
  static constexpr const char* kClientSecret = "sample+client/secret=41c9";
  static constexpr const char* kRefreshToken = "1//sample-refresh-token-9d2e";
  static constexpr const char* kTokenStart = "sample-access-token-";

  // Accepts assertions signed with this certificate's key.
  void trust(const Authority& authority);
  [[nodiscard]] bool accepts(const HttpRequest& request) const;  // by its bearer token
  void revoke_tokens();
  [[nodiscard]] static std::vector<std::string> secrets() {
    return {kClientSecret, kRefreshToken, kTokenStart};
  }

 private:
  HttpReply answer(const HttpRequest& request);
  [[nodiscard]] bool is_genuine(const HttpRequest& request, const std::string& jwt, bool by_thumbprint) const;

  mutable std::mutex mutex_;
  std::string certificate_;
  std::map<std::string, Time> expiries_;
  int issued_ = 0;

 public:
  HttpServer server{[this](const HttpRequest& request) { return answer(request); }};
};

}  // namespace dmarc::samples
