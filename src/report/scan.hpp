#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "core/words.hpp"

// Small searches that the readers of containers and of XML share.
namespace dmarc::report {

inline constexpr auto kNowhere = std::string_view::npos;
inline constexpr std::string_view kBlanks = " \t\r\n";

// As text.find(), but in linear time whatever the text.
inline std::size_t find(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  if (from >= text.size()) return kNowhere;
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? kNowhere
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

inline bool contains(std::string_view text, std::string_view wanted) {
  return find(text, wanted) != kNowhere;
}

inline std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

inline std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

// Cuts the first line off `text`, and returns it without its line end.
inline std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace dmarc::report
