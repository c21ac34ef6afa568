#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/json_fwd.hpp"

namespace dmarc::net {

// A JWT signed with RS256. Nothing unless `key_pem` holds an RSA key that needs no passphrase.
std::optional<std::string> signed_jwt(Json header, const Json& claims, std::string_view key_pem);

// The SHA-1 of the first certificate in `pem`, as the JWT header x5t has it.
std::optional<std::string> certificate_thumbprint(std::string_view pem);

}  // namespace dmarc::net
