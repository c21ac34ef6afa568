#pragma once

#include "samples/servers/service.hpp"

namespace dmarc::samples {

// Postmark's DMARC API by its documented contract: at most 50 entries a page, an exclusive to_date, and JSON
// unless XML is asked for.
class PostmarkService final : public Service {
 public:
  static constexpr const char* kToken = "0b5c1f7e-sample-postmark-token";

  [[nodiscard]] std::string toml() const override;
  [[nodiscard]] std::vector<std::string> secrets() const override { return {kToken}; }

 private:
  HttpReply answer(const HttpRequest& request) override;
  [[nodiscard]] HttpReply list(const HttpRequest& request) const;

 public:
  HttpServer server{handler()};
};

}  // namespace dmarc::samples
