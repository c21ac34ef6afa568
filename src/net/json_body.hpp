#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/reply.hpp"

// JSON from a server, read through simdjson, whose header is too heavy to share.
namespace dmarc::net {

// A view into a JsonBody. One that is absent has no text and no elements.
class JsonValue {
 public:
  [[nodiscard]] JsonValue at(std::string_view pointer) const;  // RFC 6901
  explicit operator bool() const { return present_; }

  // A string's contents, or a number or truth value as JSON spells it. Empty for all else.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::optional<std::string_view> string() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] std::vector<JsonValue> elements() const;
  [[nodiscard]] std::string json() const;

 private:
  friend class JsonBody;
  struct Access;

  bool present_ = false;
  std::array<std::uintptr_t, 2> element_{};
};

class JsonBody {
 public:
  // The root is absent unless all of `text` is JSON, nested at most 1,024 deep and of some millions of
  // values.
  explicit JsonBody(const std::string& text);
  JsonBody(JsonBody&&) noexcept;
  ~JsonBody();

  // For a successful reply that must be JSON. Throws bad_reply if it is not.
  static JsonBody of(const Reply& reply);

  [[nodiscard]] JsonValue at(std::string_view pointer) const { return root_.at(pointer); }

 private:
  struct Document;
  std::unique_ptr<Document> document_;
  JsonValue root_;
  std::string fault_;
};

}  // namespace dmarc::net
