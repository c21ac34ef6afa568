#include "render/csv.hpp"

#include <algorithm>

namespace dmarc::render {

void append_csv_cell(std::string& out, std::string_view text) {
  // Where the decimal mark is a comma, spreadsheets split at a semicolon, and a formula could start after it.
  const bool quoted = std::ranges::any_of(text, [](char letter) {
    return letter == ',' || letter == '"' || letter == '\n' || letter == '\r' || letter == ';' ||
           letter == '\t';
  });
  if (quoted) out += '"';
  if (!text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos) out += '\'';
  if (!quoted) {
    out += text;
    return;
  }
  for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
  out += '"';
}

}  // namespace dmarc::render
