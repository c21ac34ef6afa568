#include "samples/servers/login_service.hpp"

#include <openssl/pem.h>

#include "core/encoding.hpp"
#include "core/files.hpp"
#include "core/handle.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "samples/servers/service.hpp"

namespace dmarc::samples {
namespace {

constexpr Duration kLifetime{3599};

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

void LoginService::trust(const Authority& authority) {
  const std::scoped_lock lock(mutex_);
  certificate_ = read_file(authority.certificate_file());
}

bool LoginService::accepts(const HttpRequest& request) const {
  const std::scoped_lock lock(mutex_);
  const auto token = expiries_.find(request.header("authorization"));
  return token != expiries_.end() && now() < token->second;
}

void LoginService::revoke_tokens() {
  const std::scoped_lock lock(mutex_);
  expiries_.clear();
}

bool LoginService::is_genuine(const HttpRequest& request, const std::string& jwt, bool by_thumbprint) const {
  const auto parts = split(jwt, '.');
  const Handle<BIO, BIO_free> pem{BIO_new_mem_buf(certificate_.c_str(), -1)};
  const Handle<X509, X509_free> certificate{PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr)};
  if (parts.size() != 3 || !certificate) return false;
  const std::string signature = base64_decode(parts[2]).value_or("");
  const Handle<EVP_MD_CTX, EVP_MD_CTX_free> check{EVP_MD_CTX_new()};
  EVP_DigestVerifyInit(check.get(), nullptr, EVP_sha256(), nullptr, X509_get0_pubkey(certificate.get()));
  if (EVP_DigestVerify(check.get(), bytes_of(signature), signature.size(), bytes_of(jwt), jwt.rfind('.')) !=
      1)
    return false;

  const Json header = Json::parse(base64_decode(parts[0]).value_or(""));
  const Json claims = Json::parse(base64_decode(parts[1]).value_or(""));
  std::string thumbprint(SHA_DIGEST_LENGTH, '\0');
  X509_digest(certificate.get(), EVP_sha1(), reinterpret_cast<unsigned char*>(thumbprint.data()), nullptr);
  return header.value("alg", "") == "RS256" &&
         (!by_thumbprint || header.value("x5t", "") == base64url_encode(thumbprint)) &&
         claims.value("aud", "") == server.url() + request.path && !claims.value("iss", "").empty() &&
         !claims.value("sub", "").empty() && claims.value("exp", std::int64_t{0}) > to_epoch(now());
}

HttpReply LoginService::answer(const HttpRequest& request) {
  const std::scoped_lock lock(mutex_);
  const std::string grant = request.parameter("grant_type");
  const bool known_client = request.parameter("client_id") == kClientId &&
                            (request.parameter("client_secret") == kClientSecret ||
                             is_genuine(request, request.parameter("client_assertion"), true));
  const bool granted =
      (grant == "client_credentials" && known_client && request.parameter("scope").ends_with("/.default")) ||
      (grant == "refresh_token" && known_client && request.parameter("refresh_token") == kRefreshToken) ||
      (grant == "urn:ietf:params:oauth:grant-type:jwt-bearer" &&
       is_genuine(request, request.parameter("assertion"), false));
  if (request.method != "POST" || !granted) {
    // Repeats what it was sent, as some real services do.
    return json_reply(
        {{"error", "invalid_grant"}, {"error_description", "AADSTS7000215: refused " + request.body}}, 400);
  }
  const std::string token = kTokenStart + std::to_string(++issued_);
  expiries_["Bearer " + token] = now() + kLifetime;
  return json_reply({{"token_type", "Bearer"}, {"expires_in", kLifetime.count()}, {"access_token", token}});
}

}  // namespace dmarc::samples
