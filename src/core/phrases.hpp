#pragma once

#include <string>
#include <string_view>

// Wordings that logs and tables share.
namespace dmarc {

// On one line. A cause that quotes a server may already end in a full stop.
inline std::string with_remedy(std::string_view cause, std::string_view remedy) {
  if (remedy.empty()) return std::string(cause);
  return std::string(cause).append(cause.ends_with('.') ? " " : ". ").append(remedy);
}

// An item, or the part at `path` within it.
inline std::string part_name(const std::string& item, const std::string& path) {
  return path.empty() ? item : item + " > " + path;
}

}  // namespace dmarc
