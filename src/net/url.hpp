#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dmarc::net {

using Fields = std::vector<std::pair<std::string, std::string>>;  // names and values, in order

// a=1&b=2, percent-encoded.
std::string encode_fields(const Fields& fields);

struct Url {
  std::string scheme;  // lower case, as is the host
  std::string user;    // decoded, as is the password
  std::string password;
  std::string host;  // an IPv6 address is in brackets
  std::string port;  // empty for the scheme's own
  std::string path;  // as sent, as is the query
  std::string query;

  static std::optional<Url> parse(std::string_view text);
  // Where a link in this URL's reply leads.
  [[nodiscard]] std::optional<Url> resolve(std::string_view reference) const;
  // With more path, already encoded, after its own.
  [[nodiscard]] Url below(std::string_view more, const Fields& parameters = {}) const;

  [[nodiscard]] std::string authority() const;  // host:port
  [[nodiscard]] std::string origin() const;     // scheme://host:port
  [[nodiscard]] std::string target() const;     // /path?query
  [[nodiscard]] std::string text() const;       // never with the user or the password
  [[nodiscard]] std::string shown() const;      // for messages: no query, and secrets masked
  [[nodiscard]] bool is_loopback() const;

  [[nodiscard]] Fields parameters() const;  // as sent
  // These leave the other parameters as they are. `value` is encoded here.
  void set_parameter(std::string_view name, std::string_view value);
  void remove_parameter(std::string_view name);
};

}  // namespace dmarc::net
