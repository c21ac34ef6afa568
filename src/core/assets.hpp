#pragma once

#include <span>
#include <string_view>

namespace dmarc {

// A file under src/ that is not C++, compiled into the program and named by its path below src/.
struct Asset {
  std::string_view name;
  std::string_view bytes;
};

std::span<const Asset> all_assets();  // sorted by name
std::string_view asset(std::string_view name);

}  // namespace dmarc
