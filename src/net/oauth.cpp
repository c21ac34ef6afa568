#include "net/oauth.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/glib.hpp"
#include "core/json.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "net/json_body.hpp"
#include "net/jwt.hpp"

namespace dmarc::net {
namespace {

constexpr std::int64_t kUsualLifetime = 3600;
constexpr std::int64_t kRenewalMargin = 120;
constexpr std::int64_t kAssertionLifetime = 600;

void require_either(const Settings& settings, std::string_view one, std::string_view other) {
  if (settings.has(one) != settings.has(other)) return;
  settings.fail(
      one, fmt::format("{} `{}`", settings.has(one) ? "cannot be used with" : "is missing, and so is", other),
      fmt::format("Give one of `{0}`, `{0}_file`, `{1}` and `{1}_file`.", one, other));
}

std::string assertion(const Settings& settings, std::string_view key, const Json& header, Json claims,
                      const std::string& key_pem) {
  claims["iat"] = to_epoch(now());
  claims["exp"] = to_epoch(now()) + kAssertionLifetime;
  auto jwt = signed_jwt(header, claims, key_pem);
  if (!jwt) settings.fail(key, "holds no RSA private key", "Give the key in PEM form, without a passphrase.");
  remember_secret(*jwt);
  return std::move(*jwt);
}

Fields certificate_proof(const Settings& settings, const Url& endpoint) {
  const std::string certificate = settings.secret("certificate");
  const auto thumbprint = certificate_thumbprint(certificate);
  if (!thumbprint) settings.fail("certificate", "holds no certificate", "Give it in PEM form.");
  const std::string client = settings.text("client_id");
  const char* key = settings.has("private_key") ? "private_key" : "certificate";
  const Json claims{{"aud", endpoint.text()},
                    {"iss", client},
                    {"sub", client},
                    {"jti", take_string(g_uuid_string_random())},
                    {"nbf", to_epoch(now())}};
  return {
      {"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
      {"client_assertion", assertion(settings, key, {{"x5t", *thumbprint}}, claims, settings.secret(key))}};
}

Fields service_account_grant(const Settings& settings, const Json& claims) {
  const JsonBody account(settings.secret("service_account"));
  Json signed_claims = claims;
  signed_claims["iss"] = account.at("/client_email").text();
  const std::string key = account.at("/private_key").text();
  if (key.empty()) {
    settings.fail("service_account", "is not a service account's key",
                  "Give the JSON file that Google made for it.");
  }
  return {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
          {"assertion", assertion(settings, "service_account", Json::object(), signed_claims, key)}};
}

}  // namespace

AccessToken::AccessToken(const Transport& transport, const Url& endpoint, std::function<Fields()> grant,
                         std::string remedy)
    : client_(transport, {.home = endpoint}),
      endpoint_(endpoint),
      grant_(std::move(grant)),
      remedy_(std::move(remedy)) {}

std::string AccessToken::current() {
  return replace({});
}

std::string AccessToken::replace(const std::string& refused) {
  const std::scoped_lock lock(mutex_);
  if (token_ == refused || now() >= renew_at_) renew();
  return token_;
}

void AccessToken::renew() {
  const Time asked = now();
  const Reply reply = client_.send({.url = endpoint_,
                                    .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                                    .body = encode_fields(grant_())});
  const JsonBody body(reply.body);
  if (!reply.ok()) {
    const std::string code = body.at("/error").text();
    const std::string detail = code.empty() ? code : code + " " + body.at("/error_description").text();
    if (reply.worth_retrying() || code.empty()) throw reply.error(detail, remedy_);
    const bool passing = code == "temporarily_unavailable" || code == "internal_failure";
    throw Error(passing ? ErrorKind::unavailable : ErrorKind::denied, reply.describe(detail), remedy_);
  }
  std::string token = body.at("/access_token").text();
  if (token.empty())
    throw Error(ErrorKind::bad_reply, reply.describe("no access token"), "Check the login URL.");
  remember_secret(token);
  token_ = std::move(token);
  const std::int64_t lifetime = std::clamp<std::int64_t>(
      parse_integer(body.at("/expires_in").text()).value_or(kUsualLifetime), 0, 24 * kUsualLifetime);
  renew_at_ = asked + Duration{lifetime - std::min(kRenewalMargin, lifetime / 2)};
}

void validate_microsoft_login(const Settings& settings) {
  require_either(settings, "client_secret", "certificate");
  check_written_url(settings, "login_url");
}

std::shared_ptr<AccessToken> microsoft_login(const Settings& settings, const Transport& transport,
                                             const std::string& scope) {
  const Url endpoint =
      configured_url(settings, "login_url", "https://login.microsoftonline.com")
          .below(fmt::format("/{}/oauth2/v2.0/token", percent_encode(settings.text("directory_id"))));
  const auto grant = [settings, endpoint, scope] {
    Fields form = settings.has("client_secret") ? Fields{{"client_secret", settings.secret("client_secret")}}
                                                : certificate_proof(settings, endpoint);
    form.insert(
        form.end(),
        {{"grant_type", "client_credentials"}, {"client_id", settings.text("client_id")}, {"scope", scope}});
    return form;
  };
  return std::make_shared<AccessToken>(
      transport, endpoint, grant,
      "Check `directory_id` and `client_id`, and that the secret or certificate has not expired.");
}

void validate_google_login(const Settings& settings) {
  require_either(settings, "service_account", "refresh_token");
  if (settings.has("refresh_token") && !settings.has("client_id")) {
    settings.fail("client_id", "is missing", "Add the id of the client that the refresh token was given to.");
  }
  check_written_url(settings, "token_url");
}

std::shared_ptr<AccessToken> google_login(const Settings& settings, const Transport& transport,
                                          const std::string& scope, const std::string& mailbox) {
  const Url endpoint = configured_url(settings, "token_url", "https://oauth2.googleapis.com/token");
  if (settings.has("service_account")) {
    const Json claims{{"sub", mailbox}, {"scope", scope}, {"aud", endpoint.text()}};
    return std::make_shared<AccessToken>(
        transport, endpoint, [settings, claims] { return service_account_grant(settings, claims); },
        fmt::format(
            "Check this machine's clock, and that the service account has domain-wide delegation for {}.",
            scope));
  }
  const auto grant = [settings] {
    Fields form{{"grant_type", "refresh_token"},
                {"client_id", settings.text("client_id")},
                {"refresh_token", settings.secret("refresh_token")}};
    if (settings.has("client_secret")) form.emplace_back("client_secret", settings.secret("client_secret"));
    return form;
  };
  return std::make_shared<AccessToken>(transport, endpoint, grant,
                                       "Get a new refresh token. Google ends one after a password change, or "
                                       "after 7 days while the app is in testing.");
}

}  // namespace dmarc::net
