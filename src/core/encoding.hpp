#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dmarc {

std::string hex_encode(std::string_view bytes);
std::string base64_encode(std::string_view bytes);
std::string base64url_encode(std::string_view bytes);  // without padding
// Takes either alphabet, with or without padding and line breaks. Nothing if other characters occur.
std::optional<std::string> base64_decode(std::string_view text);
std::string percent_encode(std::string_view text);  // all but A-Z a-z 0-9 - . _ ~
std::optional<std::string> percent_decode(std::string_view text);

}  // namespace dmarc
