#include "cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/files.hpp"
#include "core/glib.hpp"
#include "core/json.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"

namespace dmarc::cli {
namespace {

// One endless cell from a stranger must not pad every row. The last column is not padded, so it stays whole.
constexpr std::size_t kWidestCell = 72;

std::size_t columns_taken(const std::string& text) {
  std::size_t width = 0;
  for (const char* at = text.c_str(); *at != '\0'; at = g_utf8_next_char(at)) {
    const gunichar character = g_utf8_get_char(at);
    if (character < 0x80) {
      ++width;
    } else if (g_unichar_iszerowidth(character) == 0) {
      width += g_unichar_iswide(character) != 0 ? 2 : 1;
    }
  }
  return width;
}

// JSON leaves DEL and the C1 controls as they are, and terminals obey some of them.
void print_json_text(std::string_view text) {
  std::size_t done = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool c1 =
        text[at] == '\xC2' && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (!c1 && text[at] != '\x7F') continue;
    print_bytes(text.substr(done, at - done));
    at += c1 ? 1 : 0;
    print_bytes(fmt::format("\\u{:04x}", static_cast<unsigned char>(text[at])));
    done = at + 1;
  }
  print_bytes(text.substr(done));
}

}  // namespace

void print_bytes(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) {
    throw file_error("write to", "standard output");
  }
}

void print_line(std::string_view line) {
  print_bytes(printable(line) + '\n');
}

void print_json(const Json& value) {
  print_json_text(json_text(value, 2));
  print_bytes("\n");
}

void print_original(std::string_view bytes) {
  if (isatty(STDOUT_FILENO) == 0) {
    print_bytes(bytes);
    return;
  }
  for (std::string_view line : split(bytes, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::string shown(line);
    std::ranges::replace(shown, '\t', ' ');
    print_line(shown);
  }
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw file_error("write to", "standard output");
}

void print_error(const Error& error) {
  std::string text = fmt::format("error: {}\n", printable(mask_secrets(error.what())));
  if (!error.remedy().empty()) text += fmt::format("  {}\n", printable(mask_secrets(error.remedy())));
  std::fputs(text.c_str(), stderr);
}

void JsonArray::add(const Json& element) {
  print_bytes(std::exchange(empty_, false) ? "[\n  " : ",\n  ");
  print_json_text(json_text(element));
}

void JsonArray::finish() const {
  print_bytes(empty_ ? "[]\n" : "\n]\n");
}

Table::Table(const std::vector<std::string>& headings) : rows_(1) {
  for (const std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    rows_.front().push_back(heading.substr(right_aligned_.back() ? 1 : 0));
  }
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(right_aligned_.size());
  for (std::string& cell : cells) {
    cell = printable(cell);
    if (cell.size() > kWidestCell && &cell != &cells.back()) cell = shorten(cell, kWidestCell);
  }
  rows_.push_back(std::move(cells));
}

std::string Table::text(std::string_view indent) const {
  std::vector<std::size_t> widths(right_aligned_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], columns_taken(row[column]));
    }
  }
  std::string out;
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t padding = widths[column] - columns_taken(row[column]);
      if (right_aligned_[column]) line.append(padding, ' ');
      line += row[column];
      if (column + 1 < row.size()) line.append(right_aligned_[column] ? 2 : padding + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty() || &row != &rows_.front()) out += line + '\n';
  }
  return out;
}

void Table::print(std::string_view if_empty) const {
  if (!empty()) {
    print_bytes(text());
  } else if (!if_empty.empty()) {
    print_line(if_empty);
  }
}

}  // namespace dmarc::cli
