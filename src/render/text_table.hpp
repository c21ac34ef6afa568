#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dmarc::render {

// Aligned columns. Cells may hold a stranger's text.
class TextTable {
 public:
  // A heading that starts with '>' is of a right-aligned column. If all are empty, there is no heading line.
  explicit TextTable(const std::vector<std::string>& headings);

  void add(std::vector<std::string> cells);
  [[nodiscard]] bool empty() const { return rows_.size() == 1; }
  [[nodiscard]] std::string text(std::string_view indent = {}) const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace dmarc::render
