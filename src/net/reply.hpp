#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "dmarc/error.hpp"
#include "net/url.hpp"

namespace dmarc::net {

// An HTTP reply, and what its status and headers mean for a caller.
struct Reply {
  Url url;  // that answered, after any redirects
  int status = 0;
  Fields headers;  // names in lower case
  std::string body;
  std::optional<std::int64_t> oversized;  // the size as far as it is known, if it passed the request's bound
  bool foreign = false;                   // not from the configured origin, so asked without credentials

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  [[nodiscard]] std::string header(std::string_view name) const;  // the first; empty if there is none

  // A throttle (429, or 403 with a rate-limit signal) or a fault that should pass.
  [[nodiscard]] bool worth_retrying() const;
  // When the server may be asked again, by Retry-After or because the quota is used up.
  [[nodiscard]] std::optional<Time> not_before() const;

  // The URL, the status and `detail` or else the start of the body, with secrets masked.
  [[nodiscard]] std::string describe(std::string_view detail = {}) const;
  // For a reply that is not ok(): unavailable, denied (with `if_denied` as its remedy) or bad_reply.
  [[nodiscard]] Error error(std::string_view detail = {}, std::string_view if_denied = {}) const;
};

}  // namespace dmarc::net
