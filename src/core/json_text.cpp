#include "core/json_text.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace dmarc {

void append_json_string(std::string& out, std::string_view utf8) {
  const bool plain = std::ranges::none_of(utf8, [](char letter) {
    return static_cast<unsigned char>(letter) < 0x20 || letter == '"' || letter == '\\';
  });
  if (!plain) {
    out += json_text(utf8);
    return;
  }
  out += '"';
  out += utf8;
  out += '"';
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void put_field(Json& json, const char* name, Json&& value) {
  // Growing an object copies its fields whole, since their names are const.
  constexpr std::size_t kUsualFields = 12;
  if (json.is_null()) {
    json = Json::object();
    json.get_ref<Json::object_t&>().reserve(kUsualFields);
  }
  json[name] = std::move(value);
}

}  // namespace dmarc
