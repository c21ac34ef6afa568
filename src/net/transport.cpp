#include "net/transport.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/files.hpp"
#include "core/secrets.hpp"

namespace dmarc::net {

Transport Transport::from(const Settings& settings, Duration timeout, std::stop_token stop) {
  std::string ca_file = settings.path("ca_file");
  if (!ca_file.empty() && access(ca_file.c_str(), R_OK) != 0) {
    settings.fail("ca_file", fmt::format("is of no use: {}", file_error("read", ca_file).what()),
                  "Name a PEM file with the certificate of your private authority.");
  }
  return {.ca_file = std::move(ca_file), .timeout = timeout, .stop = std::move(stop)};
}

Url configured_url(const Settings& settings, std::string_view key, std::string_view fallback,
                   const std::vector<std::string>& schemes) {
  const auto url = Url::parse(fallback.empty() ? settings.text(key) : settings.text_or(key, fallback));
  if (!url || std::ranges::find(schemes, url->scheme) == schemes.end()) {
    settings.fail(key, fmt::format("is not a URL that starts with {}://", schemes.front()),
                  fmt::format("Write it like \"{}://host.example\".", schemes.front()));
  }
  remember_secret(url->password);
  if (url->scheme == "http" && !url->is_loopback()) {
    settings.fail(key, "is plain text, which is allowed only to a loopback address",
                  "Use https://. For a private certificate authority, add `ca_file`.");
  }
  return *url;
}

void check_written_url(const Settings& settings, std::string_view key,
                       const std::vector<std::string>& schemes) {
  const auto written = settings.written(key);
  if (written && written->find("${") == std::string::npos) configured_url(settings, key, {}, schemes);
}

}  // namespace dmarc::net
