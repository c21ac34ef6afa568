#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace dmarc {

// An IP address. IPv4 is held in its IPv6-mapped form, so ::ffff:192.0.2.1 and 192.0.2.1 are one address.
struct Address {
  std::array<std::uint8_t, 16> bytes{};

  static std::optional<Address> parse(std::string_view text);
  [[nodiscard]] bool is_v4() const;
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] std::string text() const;

  friend auto operator<=>(const Address&, const Address&) = default;
};

struct Network {
  Address base;
  int bits = 128;  // of the 128-bit form

  // 192.0.2.0/24, 2001:db8::/32 or one address.
  static std::optional<Network> parse(std::string_view text);
  [[nodiscard]] bool contains(const Address& address) const;
};

}  // namespace dmarc
