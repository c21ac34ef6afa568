#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dmarc/time.hpp"

// The values of HTTP headers that steer a listing. Pure.
namespace dmarc::net {

// The target of the first rel="next" in a Link header (RFC 8288).
std::optional<std::string> next_link(std::string_view header);

// Retry-After, rounded up. A date is measured against the reply's own `date`, since the clocks may differ,
// or else against `received`.
std::optional<Duration> retry_after(std::string_view header, std::string_view date, Time received);

// X-RateLimit-Reset, which services give as epoch seconds, epoch milliseconds or seconds from now.
std::optional<Duration> rate_limit_reset(std::string_view header, std::string_view date, Time received);

}  // namespace dmarc::net
