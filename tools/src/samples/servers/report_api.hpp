#pragma once

#include "samples/servers/service.hpp"

namespace dmarc::samples {

struct ReportApiOptions {
  std::string paging = "cursor";   // cursor, next-url, link-header, page, offset or last-id
  std::string payload = "base64";  // base64, text, url or url-template
  int page_size = 100;
  bool versions = false;  // whether toml() sets item_version
  bool since = true;      // whether toml() sets since_param
  int port = 0;
};

// A vendor's report API for the `http` provider. GET /reports lists the items in the order they were added,
// from `since` (inclusive); GET /files/ID gives one. Both need the bearer token.
class ReportApi final : public Service {
 public:
  static constexpr const char* kToken = "sample-api-token-7f3a";

  explicit ReportApi(ReportApiOptions options = {}) : options_(std::move(options)) {}

  [[nodiscard]] std::string toml() const override;
  [[nodiscard]] std::vector<std::string> secrets() const override { return {kToken}; }

 private:
  HttpReply answer(const HttpRequest& request) override;
  [[nodiscard]] HttpReply list(const HttpRequest& request) const;
  void append_entry(std::string& page, std::int64_t number, const Stored& item) const;

  ReportApiOptions options_;

 public:
  HttpServer server{handler(), nullptr, options_.port};
};

}  // namespace dmarc::samples
