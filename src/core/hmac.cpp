#include "core/hmac.hpp"

#include <openssl/hmac.h>

#include "dmarc/sha256.hpp"

namespace dmarc {

std::string hmac_sha256(std::string_view key, std::string_view text) {
  Sha256 digest;
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.bytes.data()), nullptr);
  return std::string(digest.view());
}

}  // namespace dmarc
