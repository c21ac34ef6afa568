#include "render/text_table.hpp"

#include <algorithm>

#include "core/glib.hpp"
#include "core/text.hpp"

namespace dmarc::render {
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

}  // namespace

TextTable::TextTable(const std::vector<std::string>& headings) : rows_(1) {
  for (const std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    rows_.front().push_back(heading.substr(right_aligned_.back() ? 1 : 0));
  }
}

void TextTable::add(std::vector<std::string> cells) {
  cells.resize(right_aligned_.size());
  for (std::string& cell : cells) {
    cell = printable(cell);
    if (cell.size() > kWidestCell && &cell != &cells.back()) cell = shorten(cell, kWidestCell);
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::text(std::string_view indent) const {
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

}  // namespace dmarc::render
