#pragma once

#include "samples/servers/source.hpp"

namespace dmarc::samples {

// Files in an existing folder, for the `folder` provider. A handle is the file's path.
class DropFolder final : public Source {
 public:
  explicit DropFolder(std::string folder) : folder_(std::move(folder)) {}

  std::string add(std::string_view bytes, Time arrived_at) override;
  void remove(const std::string& handle) override;
  [[nodiscard]] std::string toml() const override;
  [[nodiscard]] std::vector<std::string> secrets() const override { return {}; }

 private:
  std::string folder_;
  int files_ = 0;
};

// Writes a file that anyone may read, with `modified` as its modification time.
void write_dated_file(const std::string& path, std::string_view bytes, Time modified);

}  // namespace dmarc::samples
