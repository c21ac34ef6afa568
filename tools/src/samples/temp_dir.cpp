#include "samples/temp_dir.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/files.hpp"

namespace dmarc::samples {

TempDir::TempDir() : root_(std::filesystem::temp_directory_path() / "dmarc-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw file_error("create", root_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string TempDir::path(std::string_view relative) const {
  return relative.empty() ? root_ : root_ + "/" + std::string(relative);
}

std::string TempDir::write(std::string_view relative, std::string_view bytes) const {
  const std::filesystem::path file = path(relative);
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
    throw file_error("write", file.string());
  return file;
}

}  // namespace dmarc::samples
