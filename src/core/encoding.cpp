#include "core/encoding.hpp"

#include <algorithm>

#include "core/glib.hpp"

namespace dmarc {

std::string hex_encode(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size() * 2);
  for (const char byte : bytes) {
    text += kDigits[static_cast<unsigned char>(byte) >> 4U];
    text += kDigits[static_cast<unsigned char>(byte) & 15U];
  }
  return text;
}

std::string base64_encode(std::string_view bytes) {
  return take_string(g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()));
}

std::string base64url_encode(std::string_view bytes) {
  std::string text = base64_encode(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string standard(text);
  std::size_t length = 0;
  for (const char letter : text) {
    if (g_ascii_isalnum(letter) || letter == '+' || letter == '/') {
      standard[length++] = letter;
    } else if (letter == '-' || letter == '_') {
      standard[length++] = letter == '-' ? '+' : '/';
    } else if (letter != '=' && !g_ascii_isspace(letter)) {
      return std::nullopt;
    }
  }
  standard.resize(length);
  if (length % 4 == 1) return std::nullopt;
  if (length == 0) return standard;
  standard.append((4 - length % 4) % 4, '=');
  gsize size = 0;
  g_base64_decode_inplace(standard.data(), &size);
  standard.resize(size);
  return standard;
}

std::string percent_encode(std::string_view text) {
  if (text.empty()) return {};
  return take_string(g_uri_escape_bytes(reinterpret_cast<const guint8*>(text.data()), text.size(), nullptr));
}

std::optional<std::string> percent_decode(std::string_view text) {
  if (text.empty()) return std::string();
  gchar* decoded = g_uri_unescape_segment(text.data(), text.data() + text.size(), nullptr);
  if (decoded == nullptr) return std::nullopt;
  return take_string(decoded);
}

}  // namespace dmarc
