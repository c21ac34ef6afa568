#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "dmarc/ids.hpp"
#include "dmarc/names.hpp"
#include "dmarc/sha256.hpp"
#include "dmarc/time.hpp"

// How the project's types are stored: ids, flags, times and durations (seconds) and days (since 1970) as
// integers, enums by name, digests as blobs.
namespace dmarc::sql {

struct Blob {
  std::string_view bytes;
};
using Integers = std::vector<std::int64_t>;

// A parameter. It only refers to its text or bytes.
using Value = std::variant<std::monostate, std::int64_t, std::string_view, Blob, const Integers*>;

template <class T>
inline constexpr bool kIsId = false;
template <class Tag>
inline constexpr bool kIsId<Id<Tag>> = true;

template <class T>
concept TimePoint = std::same_as<T, Time> || std::same_as<T, Day>;
template <class T>
concept StoredAsInteger = std::integral<T> || kIsId<T> || TimePoint<T> || std::same_as<T, Duration>;

template <class T>
Value to_value(const T& value) {
  if constexpr (std::integral<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (kIsId<T>) {
    return value.value;
  } else if constexpr (TimePoint<T>) {
    return static_cast<std::int64_t>(value.time_since_epoch().count());
  } else if constexpr (std::same_as<T, Duration>) {
    return static_cast<std::int64_t>(value.count());
  } else if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (std::same_as<T, Sha256>) {
    return Blob{value.view()};
  } else if constexpr (std::same_as<T, Integers>) {
    return &value;
  } else if constexpr (std::same_as<T, std::nullopt_t>) {
    return {};
  } else if constexpr (std::same_as<T, Blob> || std::same_as<T, Value>) {
    return value;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? to_value(*value) : Value();
  } else {
    return std::string_view(value);
  }
}

// Empty text as NULL.
inline Value or_null(std::string_view text) {
  return text.empty() ? Value() : Value(text);
}

template <class Tag>
Integers integers(const std::vector<Id<Tag>>& ids) {
  Integers values;
  values.reserve(ids.size());
  for (const Id<Tag> id : ids) values.push_back(id.value);
  return values;
}

template <StoredAsInteger T>
T from_integer(std::int64_t value) {
  if constexpr (TimePoint<T>) {
    return T{typename T::duration{value}};
  } else if constexpr (kIsId<T>) {
    return T{value};
  } else {
    return static_cast<T>(value);
  }
}

[[noreturn]] void throw_damaged_value(std::string_view bytes);

template <class T>
T from_bytes(std::string_view bytes) {
  if constexpr (NamedEnum<T>) {
    const auto value = from_name<T>(bytes);
    if (!value) throw_damaged_value(bytes);
    return *value;
  } else if constexpr (std::same_as<T, Sha256>) {
    Sha256 digest;
    bytes.copy(digest.bytes.data(), digest.bytes.size());
    return digest;
  } else {
    return T(bytes);
  }
}

}  // namespace dmarc::sql
