#pragma once

#include <memory>

#include "samples/process.hpp"
#include "samples/servers/source.hpp"

namespace dmarc::samples {

// A real S3 server, SeaweedFS, on 127.0.0.1. An object arrives when it is added, whatever time is given.
class Seaweed final : public Source {
 public:
  static constexpr const char* kSecret = "sample-seaweed-secret-c7a4";

  // $DMARC_WEED, or `weed` on the PATH. Empty if there is neither.
  static std::string program();
  explicit Seaweed(const std::string& folder);  // which must be empty

  std::string add(std::string_view bytes, Time arrived_at) override;
  void remove(const std::string& handle) override;
  [[nodiscard]] std::string toml() const override;
  [[nodiscard]] std::vector<std::string> secrets() const override { return {kSecret}; }

 private:
  [[nodiscard]] bool put(const std::string& path, std::string_view bytes) const;

  int filer_port_ = 0;
  int s3_port_ = 0;
  int objects_ = 0;
  std::unique_ptr<Process> server_;
};

}  // namespace dmarc::samples
