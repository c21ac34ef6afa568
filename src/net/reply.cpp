#include "net/reply.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/secrets.hpp"
#include "core/text.hpp"
#include "net/headers.hpp"

namespace dmarc::net {
namespace {

constexpr std::size_t kBodySearched = 8192;

std::string rate_limit_header(const Reply& reply, const std::string& name) {
  for (const char* prefix : {"x-ratelimit-", "x-rate-limit-", "ratelimit-"}) {
    if (std::string value = reply.header(prefix + name); !value.empty()) return value;
  }
  return {};
}

bool quota_used_up(const Reply& reply) {
  return parse_integer(rate_limit_header(reply, "remaining")) == 0;
}

bool mentions_rate_limit(const Reply& reply) {
  std::string text = ascii_lower(std::string_view(reply.body).substr(0, kBodySearched));
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
  return text.find("ratelimit") != std::string::npos;
}

}  // namespace

std::string Reply::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Fields::value_type::first);
  return found == headers.end() ? std::string() : found->second;
}

bool Reply::worth_retrying() const {
  if (status == 403)
    return !header("retry-after").empty() || quota_used_up(*this) || mentions_rate_limit(*this);
  return status == 408 || status == 425 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

std::optional<Time> Reply::not_before() const {
  const Time received = now();
  std::optional<Duration> wait;
  if (!ok()) wait = retry_after(header("retry-after"), header("date"), received);
  if (!wait && quota_used_up(*this)) {
    wait = rate_limit_reset(rate_limit_header(*this, "reset"), header("date"), received);
  }
  if (!wait) return std::nullopt;
  // now() drops the fraction of its second, which must not shorten the wait.
  return *wait == Duration{0} ? received : received + *wait + Duration{1};
}

std::string Reply::describe(std::string_view detail) const {
  std::string said =
      valid_text(mask_secrets((detail.empty() ? std::string_view(body) : detail).substr(0, kBodySearched)));
  std::ranges::replace_if(said, [](char letter) { return letter == '\r' || letter == '\n'; }, ' ');
  said = shorten(trim(said), 300);
  return fmt::format("{} answered {}{}{}", url.shown(), status, said.empty() ? "" : ": ", said);
}

Error Reply::error(std::string_view detail, std::string_view if_denied) const {
  if (worth_retrying()) {
    return {ErrorKind::unavailable, describe(detail), "A later run will try again.", not_before()};
  }
  if (status != 401 && status != 402 && status != 403) {
    return {ErrorKind::bad_reply, describe(detail),
            "Check the URL and the settings against the service's manual."};
  }
  if (foreign) {
    return {ErrorKind::denied, describe(detail),
            "Credentials go only to the configured origin. If the service has moved there, change the URL."};
  }
  return {ErrorKind::denied, describe(detail),
          std::string(if_denied.empty() ? "Check the credentials and what they permit." : if_denied)};
}

}  // namespace dmarc::net
