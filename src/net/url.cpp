#include "net/url.hpp"

#include <curl/curl.h>

#include "core/address.hpp"
#include "core/encoding.hpp"
#include "core/handle.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"

namespace dmarc::net {
namespace {

using Parser = Handle<CURLU, curl_url_cleanup>;

bool feed(const Parser& parser, std::string_view text) {
  std::string encoded;
  for (const char letter : trim(text)) {
    if (letter == '\0') return false;
    const bool plain = letter != ' ' && static_cast<unsigned char>(letter) < 0x80;
    encoded += plain ? std::string(1, letter) : percent_encode({&letter, 1});
  }
  return curl_url_set(parser.get(), CURLUPART_URL, encoded.c_str(), 0) == CURLUE_OK;
}

std::string part(const Parser& parser, CURLUPart which, unsigned flags = 0) {
  char* raw = nullptr;
  curl_url_get(parser.get(), which, &raw, flags);
  const Handle<char, curl_free> text{raw};
  return text ? text.get() : "";
}

Url parts(const Parser& parser) {
  return {.scheme = ascii_lower(part(parser, CURLUPART_SCHEME)),
          .user = part(parser, CURLUPART_USER, CURLU_URLDECODE),
          .password = part(parser, CURLUPART_PASSWORD, CURLU_URLDECODE),
          .host = ascii_lower(part(parser, CURLUPART_HOST)),
          .port = part(parser, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT),
          .path = part(parser, CURLUPART_PATH),
          .query = part(parser, CURLUPART_QUERY)};
}

}  // namespace

std::string encode_fields(const Fields& fields) {
  std::vector<std::string> encoded;
  for (const auto& [name, value] : fields) encoded.push_back(name + "=" + percent_encode(value));
  return join(encoded, "&");
}

std::optional<Url> Url::parse(std::string_view text) {
  const Parser parser{curl_url()};
  return feed(parser, text) ? std::optional(parts(parser)) : std::nullopt;
}

std::optional<Url> Url::resolve(std::string_view reference) const {
  const Parser parser{curl_url()};
  return feed(parser, text()) && feed(parser, reference) ? std::optional(parts(parser)) : std::nullopt;
}

Url Url::below(std::string_view more, const Fields& parameters) const {
  Url url = *this;
  if (url.path.ends_with('/')) url.path.pop_back();
  url.path += more;
  url.query = encode_fields(parameters);
  return url;
}

std::string Url::authority() const {
  return port.empty() ? host : host + ":" + port;
}

std::string Url::origin() const {
  return scheme + "://" + authority();
}

std::string Url::target() const {
  return query.empty() ? path : path + "?" + query;
}

std::string Url::text() const {
  return origin() + target();
}

std::string Url::shown() const {
  return shorten(mask_secrets(origin() + path), 200);
}

bool Url::is_loopback() const {
  const auto address = Address::parse(host.starts_with('[') ? host.substr(1, host.size() - 2) : host);
  return address ? address->is_loopback() : host == "localhost";
}

Fields Url::parameters() const {
  Fields fields;
  for (const std::string_view field : split(query, '&')) {
    const auto equals = field.find('=');
    if (field.empty()) continue;
    fields.emplace_back(field.substr(0, equals),
                        equals == std::string_view::npos ? "" : field.substr(equals + 1));
  }
  return fields;
}

void Url::remove_parameter(std::string_view name) {
  std::vector<std::string> kept;
  for (const std::string_view field : split(query, '&')) {
    const std::string_view written = field.substr(0, field.find('='));
    if (!field.empty() && written != name && percent_decode(written) != name) kept.emplace_back(field);
  }
  query = join(kept, "&");
}

void Url::set_parameter(std::string_view name, std::string_view value) {
  remove_parameter(name);
  query += (query.empty() ? "" : "&") + encode_fields({{std::string(name), std::string(value)}});
}

}  // namespace dmarc::net
