#pragma once

#include <string>
#include <string_view>

namespace dmarc::render {

// Appends one RFC 4180 cell, without a separator. Text that a spreadsheet would run gets a leading '.
void append_csv_cell(std::string& out, std::string_view text);

}  // namespace dmarc::render
