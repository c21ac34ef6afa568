#pragma once

#include <string>
#include <string_view>

namespace dmarc::samples {

// A new folder, removed with all in it at the end.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] std::string path(std::string_view relative = {}) const;
  // Makes the folders above it too. Returns its path.
  std::string write(std::string_view relative, std::string_view bytes) const;

 private:
  std::string root_;
};

}  // namespace dmarc::samples
