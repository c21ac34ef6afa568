#pragma once

#include <string>
#include <string_view>

#include "samples/temp_dir.hpp"

namespace dmarc::test {

std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);

using samples::TempDir;

}  // namespace dmarc::test
