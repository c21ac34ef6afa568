#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/json_fwd.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {

using Headers = std::map<std::string, std::string>;

struct Reply {
  int status = 0;  // 0: no answer
  std::string body;
  Headers headers;

  [[nodiscard]] std::string header(const std::string& name) const;  // empty where absent
  [[nodiscard]] bool has(std::string_view text) const { return body.find(text) != std::string::npos; }
  [[nodiscard]] Json json() const;
};

// One request on a connection of its own.
Reply send(const std::string& origin, const std::string& method, const std::string& target,
           const Headers& headers = {}, const std::string& body = {}, const std::string& ca_file = {});

// `serve` on a free port of loopback.
class Site {
 public:
  explicit Site(const Workspace& workspace, const Arguments& options = {});

  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] int port() const;
  [[nodiscard]] samples::Process& process() { return *process_; }

  [[nodiscard]] Reply get(const std::string& target, const std::string& token = {}) const;
  Reply post(const std::string& target, const std::string& token, const std::string& body = {}) const;
  // Throws unless the answer is 200.
  [[nodiscard]] Json json(const std::string& target, const std::string& token) const;
  // The Cookie header of a browser that has signed in.
  [[nodiscard]] Headers sign_in(const std::string& token) const;

 private:
  std::unique_ptr<samples::Process> process_;
  std::string origin_;
};

Headers bearer(const std::string& token);
std::string new_token(const Workspace& workspace, const std::string& name, const std::string& role,
                      const std::string& tenant = {});
// The value of a page's first field of that name.
std::string form_value(const Reply& page, const std::string& name);

// Two tenants. Each has a report for 2025-11-01, the month issued, and an open correction of it:
//
//   tenant  reports  conflict  summary  messages
//   acme    1, 3     1         1        10, then 25
//   globex  2, 4     2         2        7,777, then 8,888
//
// Everything of globex's, its provider's name too, has "globex" in it. One part is in quarantine.
class TwoTenants : public Workspace {
 public:
  TwoTenants();
  static samples::SampleReport acme(Count messages);
  static samples::SampleReport globex(Count messages);
};

}  // namespace dmarc::test
