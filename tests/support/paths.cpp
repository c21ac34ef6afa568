#include "support/paths.hpp"

#include <filesystem>

namespace dmarc::test {

std::string source_path(std::string_view relative) {
  return std::filesystem::path(DMARC_SOURCE_DIR) / relative;
}

std::string build_path(std::string_view relative) {
  return std::filesystem::path(DMARC_BUILD_DIR) / relative;
}

}  // namespace dmarc::test
