#include "net/jwt.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include <array>

#include "core/encoding.hpp"
#include "core/handle.hpp"
#include "core/json.hpp"

namespace dmarc::net {
namespace {

Handle<BIO, BIO_free> reader(std::string_view pem) {
  return Handle<BIO, BIO_free>{BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))};
}

// OpenSSL would otherwise ask on the terminal.
int no_passphrase(char*, int, int, void*) {
  return -1;
}

}  // namespace

std::optional<std::string> signed_jwt(Json header, const Json& claims, std::string_view key_pem) {
  const Handle<EVP_PKEY, EVP_PKEY_free> key{
      PEM_read_bio_PrivateKey(reader(key_pem).get(), nullptr, no_passphrase, nullptr)};
  if (!key || EVP_PKEY_get_base_id(key.get()) != EVP_PKEY_RSA) return std::nullopt;
  header["alg"] = "RS256";
  header["typ"] = "JWT";
  const std::string body = base64url_encode(json_text(header)) + "." + base64url_encode(json_text(claims));
  auto size = static_cast<std::size_t>(EVP_PKEY_get_size(key.get()));
  std::string signature(size, '\0');
  const Handle<EVP_MD_CTX, EVP_MD_CTX_free> signer{EVP_MD_CTX_new()};
  if (EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(body.data()), body.size()) != 1) {
    return std::nullopt;
  }
  return body + "." + base64url_encode(signature);
}

std::optional<std::string> certificate_thumbprint(std::string_view pem) {
  const Handle<X509, X509_free> certificate{
      PEM_read_bio_X509(reader(pem).get(), nullptr, no_passphrase, nullptr)};
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (!certificate || X509_digest(certificate.get(), EVP_sha1(), digest.data(), &size) != 1)
    return std::nullopt;
  return base64url_encode({reinterpret_cast<const char*>(digest.data()), size});
}

}  // namespace dmarc::net
