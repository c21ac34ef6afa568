#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace dmarc {

struct Sha256 {
  std::array<char, 32> bytes{};

  static Sha256 of(std::string_view data);

  [[nodiscard]] std::string_view view() const { return {bytes.data(), bytes.size()}; }
  [[nodiscard]] std::string hex() const;
  // The first eight bytes, as a key for an index or a hash table.
  [[nodiscard]] std::int64_t prefix() const;

  friend bool operator==(const Sha256& left, const Sha256& right) { return left.view() == right.view(); }
  friend auto operator<=>(const Sha256& left, const Sha256& right) { return left.view() <=> right.view(); }
};

}  // namespace dmarc
