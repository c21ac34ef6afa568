#pragma once

#include <catch2/catch.hpp>

#include "core/json.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {

using Texts = std::vector<std::string>;

inline samples::SampleReport report_of(Count messages, std::string id = "report-1",
                                       std::string domain = "acme.example") {
  return {.report_id = std::move(id), .domain = std::move(domain), .rows = {{.count = messages}}};
}

// A workspace, with a reviewer's usual questions.
class Desk : public Workspace {
 public:
  using Workspace::Workspace;

  [[nodiscard]] Texts column(const Arguments& command, const char* field) const {
    Texts values;
    for (const Json& row : json(command)) values.push_back(row.at(field).get<std::string>());
    return values;
  }
  [[nodiscard]] Texts states() const { return column({"reports", "list"}, "state"); }

  Json summary(const char* verb, const Arguments& more = {}) const {
    return with({"summary", verb, "--period", "2025-11"}, more);
  }
  Json decide(const Arguments& more) const {
    return with({"conflicts", "decide", "--reason", "checked"}, more);
  }

 private:
  [[nodiscard]] Json with(Arguments command, const Arguments& more) const {
    command.insert(command.end(), more.begin(), more.end());
    return json(std::move(command));
  }
};

}  // namespace dmarc::test
