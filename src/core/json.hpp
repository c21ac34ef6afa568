#pragma once

// A heavy header: include it from source files only. Headers use core/json_fwd.hpp.
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "core/json_fwd.hpp"
#include "dmarc/ids.hpp"
#include "dmarc/names.hpp"
#include "dmarc/sha256.hpp"
#include "dmarc/time.hpp"

namespace dmarc {

// Never throws on text that is not UTF-8. An indent of -1 gives one line.
std::string json_text(const Json& value, int indent = -1);

// Empty text as null.
inline Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

void put_field(Json& json, const char* name, Json&& value);

// Sets fields: put(json, "id", 1, "name", "x"). It compiles and runs far quicker than an initializer list.
template <class... Fields>
void put(Json& json, const Fields&... fields) {
  const char* name = nullptr;
  const auto take = [&]<class Field>(const Field& field) {
    if constexpr (std::is_convertible_v<const Field&, const char*>) {
      if (name == nullptr) {
        name = field;
        return;
      }
    }
    put_field(json, std::exchange(name, nullptr), Json(field));
  };
  (take(fields), ...);
}

}  // namespace dmarc

// How the project's value types are spelled in JSON.
namespace nlohmann {

template <class T>
struct adl_serializer<std::optional<T>> {
  static void to_json(dmarc::Json& json, const std::optional<T>& value) {
    json = value ? dmarc::Json(*value) : dmarc::Json();
  }
};
template <class Tag>
struct adl_serializer<dmarc::Id<Tag>> {
  static void to_json(dmarc::Json& json, dmarc::Id<Tag> id) { json = id.value; }
};
template <dmarc::NamedEnum E>
struct adl_serializer<E> {
  static void to_json(dmarc::Json& json, E value) { json = dmarc::name_of(value); }
};
template <>
struct adl_serializer<dmarc::Time> {
  static void to_json(dmarc::Json& json, dmarc::Time time) { json = dmarc::format_time(time); }
};
template <>
struct adl_serializer<dmarc::Day> {
  static void to_json(dmarc::Json& json, dmarc::Day day) { json = dmarc::format_day(day); }
};
template <>
struct adl_serializer<dmarc::Duration> {
  static void to_json(dmarc::Json& json, dmarc::Duration duration) { json = duration.count(); }
};
template <>
struct adl_serializer<dmarc::Period> {
  static void to_json(dmarc::Json& json, const dmarc::Period& period) { json = period.name(); }
};
template <>
struct adl_serializer<dmarc::Sha256> {
  static void to_json(dmarc::Json& json, const dmarc::Sha256& digest) { json = digest.hex(); }
};

}  // namespace nlohmann
