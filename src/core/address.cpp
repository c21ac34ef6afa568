#include "core/address.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "core/text.hpp"

namespace dmarc {
namespace {

constexpr std::array<std::uint8_t, 12> kV4Prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr int kV4PrefixBits = 96;

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size()) return std::nullopt;
  std::ranges::copy(text, terminated.begin());
  Address address;
  if (inet_pton(AF_INET, terminated.data(), &address.bytes[kV4Prefix.size()]) == 1) {
    std::ranges::copy(kV4Prefix, address.bytes.begin());
    return address;
  }
  if (inet_pton(AF_INET6, terminated.data(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

bool Address::is_v4() const {
  return std::equal(kV4Prefix.begin(), kV4Prefix.end(), bytes.begin());
}

bool Address::is_loopback() const {
  return is_v4() ? bytes[kV4Prefix.size()] == 127 : *this == parse("::1");
}

std::string Address::text() const {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  return is_v4() ? inet_ntop(AF_INET, &bytes[kV4Prefix.size()], buffer.data(), buffer.size())
                 : inet_ntop(AF_INET6, bytes.data(), buffer.data(), buffer.size());
}

std::optional<Network> Network::parse(std::string_view text) {
  text = trim(text);
  const auto slash = text.find('/');
  const auto base = Address::parse(text.substr(0, slash));
  if (!base) return std::nullopt;
  if (slash == std::string_view::npos) return Network{*base};
  const int skipped = text.find(':') == std::string_view::npos ? kV4PrefixBits : 0;
  const auto bits = parse_integer(text.substr(slash + 1));
  if (!bits || *bits < 0 || *bits > 128 - skipped) return std::nullopt;
  return Network{*base, skipped + static_cast<int>(*bits)};
}

bool Network::contains(const Address& address) const {
  const auto whole = static_cast<std::size_t>(bits / 8);
  if (!std::equal(base.bytes.begin(), base.bytes.begin() + whole, address.bytes.begin())) return false;
  return bits % 8 == 0 || (base.bytes[whole] ^ address.bytes[whole]) >> (8 - bits % 8) == 0;
}

}  // namespace dmarc
