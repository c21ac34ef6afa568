#include "net/headers.hpp"

#include <cstdint>
#include <cstdlib>

#include "net/url.hpp"

// The input as a Link header whose target is then followed, and as a wait with the reply's date after it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace dmarc;
  const std::string text(reinterpret_cast<const char*>(data), size);
  static const net::Url kPage{.scheme = "https", .host = "api.example", .path = "/reports"};
  for (const std::string& header : {text, "<" + text + ">; rel=next"}) {
    const auto link = net::next_link(header);
    if (link && header.find(*link) == std::string::npos) std::abort();
    const auto url = link ? kPage.resolve(*link) : std::nullopt;
    if (url && url->text().find_first_of("\r\n ") != std::string::npos) std::abort();
  }
  const auto end = text.find('\n');
  const std::string date = end == std::string::npos ? "" : text.substr(end + 1);
  for (const auto read : {net::retry_after, net::rate_limit_reset}) {
    const auto wait = read(text.substr(0, end), date, from_epoch(1'800'000'000));
    if (wait && (*wait < Duration{0} || *wait > std::chrono::days{365})) std::abort();
  }
  return 0;
}
