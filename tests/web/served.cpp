#include "web/served.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include "core/json.hpp"
#include "core/text.hpp"

namespace dmarc::test {

std::string Reply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Json Reply::json() const {
  return Json::parse(body);
}

Reply send(const std::string& origin, const std::string& method, const std::string& target,
           const Headers& headers, const std::string& body, const std::string& ca_file) {
  httplib::Client client(origin);
  client.set_read_timeout(std::chrono::minutes{2});
  client.set_url_encode(false);
  if (!ca_file.empty()) client.set_ca_cert_path(ca_file);
  httplib::Request request;
  request.method = method;
  request.path = target;
  request.headers = {headers.begin(), headers.end()};
  request.body = body;
  const auto result = client.send(request);
  if (!result) return {};
  return {result->status, result->body, {result->headers.begin(), result->headers.end()}};
}

Site::Site(const Workspace& workspace, const Arguments& options) {
  Arguments arguments{"serve", "--listen", "127.0.0.1:0"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  process_ = workspace.start(arguments);
  samples::wait_until("the server's address",
                      [&] { return process_->out().ends_with("/\n") || !process_->running(); });
  const std::string line = process_->out();
  if (!line.ends_with("/\n")) throw std::runtime_error("serve failed: " + process_->err());
  origin_ = line.substr(line.find("http"));
  origin_.resize(origin_.size() - 2);
}

int Site::port() const {
  return std::stoi(origin_.substr(origin_.rfind(':') + 1));
}

Reply Site::get(const std::string& target, const std::string& token) const {
  return send(origin_, "GET", target, bearer(token));
}

Reply Site::post(const std::string& target, const std::string& token, const std::string& body) const {
  return send(origin_, "POST", target, bearer(token), body);
}

Json Site::json(const std::string& target, const std::string& token) const {
  const Reply reply = get(target, token);
  if (reply.status != 200) {
    throw std::runtime_error(
        fmt::format("{} gave {}: {}\n{}", target, reply.status, reply.body, process_->err()));
  }
  return reply.json();
}

Headers Site::sign_in(const std::string& token) const {
  const std::string cookie = post("/sign-in", {}, "token=" + token).header("Set-Cookie");
  if (cookie.empty()) throw std::runtime_error("signing in gave no cookie");
  return {{"Cookie", cookie.substr(0, cookie.find(';'))}};
}

Headers bearer(const std::string& token) {
  return token.empty() ? Headers() : Headers{{"Authorization", "Bearer " + token}};
}

std::string new_token(const Workspace& workspace, const std::string& name, const std::string& role,
                      const std::string& tenant) {
  Arguments arguments{"tokens", "create", "--name", name, "--role", role};
  if (!tenant.empty()) arguments.insert(arguments.end(), {"--tenant", tenant});
  return workspace.json(arguments)["token"];
}

std::string form_value(const Reply& page, const std::string& name) {
  const std::string opening = fmt::format(R"(name="{}" value=")", name);
  const std::size_t found = page.body.find(opening);
  if (found == std::string::npos) throw std::runtime_error("the page has no field " + name);
  const std::size_t start = found + opening.size();
  return page.body.substr(start, page.body.find('"', start) - start);
}

samples::SampleReport TwoTenants::acme(Count messages) {
  return {.rows = {{.count = messages}}};
}

samples::SampleReport TwoTenants::globex(Count messages) {
  return {.org_name = "Reporter of globex",
          .report_id = "globex-1",
          .domain = "globex.example",
          .rows = {{.source_ip = "203.0.113.77", .count = messages}}};
}

TwoTenants::TwoTenants()
    : Workspace(R"(
[tenants.acme]
domains = ["acme.example"]
[tenants.globex]
domains = ["globex.example"]
[providers.globex-and-others]
type = "folder"
path = "inbox"
)") {
  // The first delivery holds a report of each.
  write("inbox/globex-and-acme.zip",
        samples::zip({{"a.xml", xml(acme(10))}, {"globex.xml", xml(globex(7777))}}));
  json({"sync"});
  json({"summary", "issue", "--all-tenants", "--period", "2025-11"});
  write("later/1.xml", xml(acme(25)));
  write("later/2-globex.xml", xml(globex(8888)));
  write("later/3-globex.xml", samples::xml({.domain = "globex.test"}));
  json({"import", "later", "--provider", "globex-import"}, 3);
}

}  // namespace dmarc::test
