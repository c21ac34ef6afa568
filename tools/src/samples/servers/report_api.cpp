#include "samples/servers/report_api.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/json_text.hpp"
#include "core/text.hpp"
#include "net/url.hpp"

namespace dmarc::samples {

std::string ReportApi::toml() const {
  const std::map<std::string, std::string> lines{
      {"base64", "item_base64 = \"/payload\"\n"},
      {"text", "item_text = \"/payload\"\n"},
      {"url", "item_url = \"/url\"\n"},
      {"url-template", "item_url_template = \"/files/{id}\"\n"},
      {"cursor", "next = \"/next_cursor\"\nnext_param = \"cursor\"\n"},
      {"next-url", "next = \"/next_url\"\n"},
      {"link-header", ""},
      {"page", "next_param = \"page\"\n"},
      {"offset", "next_param = \"offset\"\n"},
      {"last-id", "next_param = \"after\"\nhas_more = \"/has_more\"\n"}};
  return fmt::format(R"(type = "http"
url = "{}/reports?limit={}"
headers = {{ Authorization = "Bearer {}" }}
items = "/reports"
item_id = "/id"
item_arrived = "/received_at"
{}{}paging = "{}"
{}{})",
                     server.url(), options_.page_size, kToken, lines.at(options_.payload),
                     options_.versions ? "item_version = \"/version\"\n" : "", options_.paging,
                     lines.at(options_.paging), options_.since ? "since_param = \"since\"\n" : "");
}

HttpReply ReportApi::answer(const HttpRequest& request) {
  constexpr std::string_view kFiles = "/files/";
  if (request.header("authorization") != std::string("Bearer ") + kToken) return {401, "wrong token"};
  if (request.path == "/reports") return list(request);
  const Stored* item = request.path.starts_with(kFiles) ? find(request.path.substr(kFiles.size())) : nullptr;
  return item == nullptr ? HttpReply{404, "no such report"} : HttpReply{200, item->bytes};
}

// Written as text, not as a tree, so that the server stays far cheaper than the client that is measured.
void ReportApi::append_entry(std::string& page, std::int64_t number, const Stored& item) const {
  page += fmt::format(R"({{"id":{0},"received_at":"{1}","version":{2},"url":"/files/{0}")", number,
                      format_time(item.arrived_at), item.version);
  if (options_.payload == "base64")
    page.append(R"(,"payload":")").append(base64_encode(item.bytes)).append("\"");
  if (options_.payload == "text") append_json_string(page.append(R"(,"payload":)"), item.bytes);
  page += '}';
}

HttpReply ReportApi::list(const HttpRequest& request) const {
  const std::int64_t size =
      std::min<std::int64_t>(request.number("limit", options_.page_size), options_.page_size);
  const Time since = parse_time(request.parameter("since")).value_or(Time{});
  std::int64_t skip = request.number("offset", (request.number("page", 1) - 1) * size);
  std::int64_t last = request.number("after", 0);
  if (request.parameters.contains("cursor")) {
    const auto state = state_of(request.parameter("cursor"));
    if (!state) return {410, "the cursor has expired"};
    last = std::stoll(*state);
  }
  HttpReply reply{.body = R"({"reports":[)", .headers = {{"Content-Type", "application/json"}}};
  std::int64_t listed = 0;
  bool more = false;
  for (auto item = items_.upper_bound(last); item != items_.end() && !more; ++item) {
    if (item->second.arrived_at < since || skip-- > 0) continue;
    more = listed == size;
    if (more) continue;
    if (listed++ > 0) reply.body += ',';
    append_entry(reply.body, item->first, item->second);
    last = item->first;
  }
  if (!more) {
    reply.body += R"(],"has_more":false,"next_cursor":null,"next_url":null})";
    return reply;
  }
  const std::string cursor = token_for(std::to_string(last));
  const std::string next =
      "/reports?" + net::encode_fields(
                        {{"limit", std::to_string(size)}, {"since", format_time(since)}, {"cursor", cursor}});
  reply.body += fmt::format(R"(],"has_more":true,"next_cursor":"{}","next_url":"{}"}})", cursor, next);
  reply.headers.emplace("Link",
                        fmt::format(R"(</reports>; rel="first", <{}{}>; rel="next")", server.url(), next));
  return reply;
}

}  // namespace dmarc::samples
