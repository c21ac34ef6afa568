#pragma once

#include <string>
#include <string_view>

namespace dmarc {

// Appends `utf8` as a JSON string. For the paths that write millions of values, where building a tree of
// them first would cost more than all the rest; everything else uses Json.
void append_json_string(std::string& out, std::string_view utf8);

}  // namespace dmarc
