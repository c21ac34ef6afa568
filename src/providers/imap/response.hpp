#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dmarc/limits.hpp"
#include "dmarc/time.hpp"

// What an IMAP server says (RFC 3501, section 7), apart from how it arrives.
namespace dmarc::providers::imap {

struct Value {
  std::string text;  // an atom, or the contents of a quoted string or a literal
  std::vector<Value> list;
  bool nil = false;
  std::optional<std::int64_t> oversized;  // the length of a literal that was passed over
};

struct Response {
  std::string tag;            // "*" for an untagged one, "+" for a request to go on
  std::int64_t number = 0;    // as in "* 3 EXISTS"
  std::string kind;           // lower case: ok, no, bad, bye, fetch, list, search ...
  std::string text;           // the rest of a status, search or capability line
  std::vector<Value> values;  // the rest of any other

  // For "OK [UIDNEXT 58]", code("uidnext") is 58.
  [[nodiscard]] std::optional<std::int64_t> code(std::string_view name) const;
  // In a fetch response, the value after `name`, wherever it stands. Or null.
  Value* attribute(std::string_view name);
};

class ResponseReader {
 public:
  // Fills the start of its argument with at least one byte and returns how many, or throws.
  using Receive = std::function<std::size_t(std::span<char>)>;

  ResponseReader(Receive receive, const Limits& limits) : receive_(std::move(receive)), limits_(limits) {}

  // Throws bad_reply for what is not IMAP.
  Response next();

 private:
  void fill();
  void next_line();
  std::string_view take_word();
  std::vector<Value> take_values(int depth);
  Value take_quoted();
  Value take_literal();

  Receive receive_;
  Limits limits_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10);
  std::string_view received_;  // what is unread of buffer_
  std::string line_;
  std::string_view rest_;  // what is unread of line_
  // What the response being read may still take.
  std::int64_t values_left_ = 0;
  std::int64_t text_left_ = 0;
  std::int64_t literal_left_ = 0;
};

// INTERNALDATE, such as " 2-Mar-2026 08:15:09 +0100".
std::optional<Time> parse_internal_date(std::string_view text);

// A folder's name in UTF-8, from modified UTF-7.
std::string decode_folder_name(std::string_view name);

}  // namespace dmarc::providers::imap
