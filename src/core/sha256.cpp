#include "dmarc/sha256.hpp"

#include <openssl/evp.h>

#include "core/encoding.hpp"
#include "core/handle.hpp"
#include "dmarc/error.hpp"

namespace dmarc {

Sha256 Sha256::of(std::string_view data) {
  // Looking the algorithm up and making a context each cost more than hashing a short text.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const Handle<EVP_MD_CTX, EVP_MD_CTX_free> context{EVP_MD_CTX_new()};
  Sha256 digest;
  if (EVP_DigestInit_ex2(context.get(), algorithm, nullptr) != 1 ||
      EVP_DigestUpdate(context.get(), data.data(), data.size()) != 1 ||
      EVP_DigestFinal_ex(context.get(), reinterpret_cast<unsigned char*>(digest.bytes.data()), nullptr) !=
          1) {
    throw Error(ErrorKind::storage, "OpenSSL cannot compute SHA-256", "Check this machine's openssl.cnf.");
  }
  return digest;
}

std::string Sha256::hex() const {
  return hex_encode(view());
}

std::int64_t Sha256::prefix() const {
  std::uint64_t value = 0;
  for (const char byte : view().substr(0, 8)) value = value << 8U | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(value);
}

}  // namespace dmarc
