#include "samples/servers/postmark_service.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"

namespace dmarc::samples {

std::string PostmarkService::toml() const {
  return fmt::format("type = \"postmark\"\ntoken = \"{}\"\nurl = \"{}\"\n", kToken, server.url());
}

HttpReply PostmarkService::answer(const HttpRequest& request) {
  if (request.method != "GET" || request.header("x-api-token") != kToken) {
    return json_reply({{"message", "Invalid token"}}, 401);
  }
  if (request.path == "/records/my/reports") return list(request);
  const Stored* report = find(split(request.path, '/').back());
  if (report == nullptr) return json_reply({{"message", "Not found"}}, 404);
  if (request.header("accept") != "application/xml") return json_reply({{"records", Json::array()}});
  return {200, report->bytes};
}

HttpReply PostmarkService::list(const HttpRequest& request) const {
  const std::string from = request.parameter("from_date");
  const std::string to = request.parameter("to_date");
  if (from.size() > 10 || to.size() > 10) return json_reply({{"message", "Dates are YYYY-MM-DD"}}, 422);
  const std::int64_t limit = std::min<std::int64_t>(request.number("limit", 30), 50);
  Json entries = Json::array();
  Json meta{{"next", nullptr}, {"next_url", nullptr}, {"total", items_.size()}};
  for (auto report = items_.upper_bound(request.number("after", 0)); report != items_.end(); ++report) {
    const std::string day = format_day(day_of(report->second.arrived_at));
    if (day < from || (!to.empty() && day >= to)) continue;
    if (std::ssize(entries) == limit) {
      meta["next"] = entries.back()["id"];
      meta["next_url"] = fmt::format("{}?from_date={}&to_date={}&limit={}&after={}", request.path, from, to,
                                     limit, meta["next"].dump());
      break;
    }
    entries.push_back({{"id", report->first}, {"created_at", report->second.arrived_at}});
  }
  return json_reply({{"meta", meta}, {"entries", entries}});
}

}  // namespace dmarc::samples
