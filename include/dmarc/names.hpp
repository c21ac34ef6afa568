#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace dmarc {

// An enum has one spelling for the store, JSON and the command line. It gives it with a function beside it,
// in the order of its values:
//
//   constexpr auto names_of(Colour) { return std::array{"red", "light-blue"}; }
template <class E>
concept NamedEnum = requires(E value) { names_of(value); };

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum E>
constexpr std::optional<E> from_name(std::string_view name) {
  constexpr auto kNames = names_of(E{});
  for (std::size_t index = 0; index < kNames.size(); ++index) {
    if (name == kNames[index]) return static_cast<E>(index);
  }
  return std::nullopt;
}

}  // namespace dmarc
