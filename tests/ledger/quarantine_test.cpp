#include <catch2/catch.hpp>

#include "core/json.hpp"
#include "support/workspace.hpp"

using namespace dmarc;
using Catch::Contains;
using samples::SampleReport;
using test::Workspace;

TEST_CASE("a report that is cut short is kept in quarantine and claims no key") {
  Workspace workspace;
  const std::string whole = samples::xml({.rows = {{}, {}, {}}});
  const std::string cut = whole.substr(0, whole.size() * 2 / 3);
  CHECK(workspace.import(cut, {}, 3)["quarantined"] == 1);
  CHECK(workspace.import(whole)["new"] == 1);
  const Json part = workspace.json({"quarantine", "list"}).at(0);
  CHECK(part["reason"] == "truncated");
  CHECK(workspace.run({"quarantine", "raw", part["id"].dump()}).out == cut);

  CHECK(workspace.json({"quarantine", "retry"})["quarantined"] == 1);
  CHECK(workspace.json({"quarantine", "list"}).at(0) == part);
  CHECK(workspace.run({"quarantine", "dismiss"}).status == 2);
  CHECK(workspace.run({"quarantine", "dismiss", "--domain", ""}).status == 2);
  CHECK(workspace.run({"owed", "dismiss", "--provider", ""}).status == 2);
  CHECK(workspace.json({"quarantine", "dismiss", "--reason", "truncated"}).size() == 1);
  CHECK(workspace.json({"quarantine", "list"}).empty());
  CHECK(workspace.run({"quarantine", "raw", part["id"].dump()}).out == cut);
}

TEST_CASE("a file leaves quarantine when the rest of it comes, but not when another takes its name") {
  Workspace workspace;
  const std::string whole = samples::xml({});
  for (const char* name : {"drop/growing", "drop/replaced"}) workspace.write(name, whole.substr(0, 500));
  workspace.json({"import", "drop"}, 3);
  workspace.write("drop/growing", whole);
  workspace.write("drop/replaced", samples::xml({.report_id = "another"}));
  CHECK(workspace.json({"import", "drop"})["new"] == 2);
  const Json parts = workspace.json({"quarantine", "list"});
  REQUIRE(parts.size() == 1);
  CHECK_THAT(parts[0]["item"], Contains("replaced"));
}

TEST_CASE("a retry files what a tenant now covers, and nothing twice") {
  Workspace workspace("[tenants.acme]\ndomains = [\"acme.example\"]");
  workspace.import(samples::zip({{"a.xml", samples::xml({})},
                                 {"b.xml", samples::xml({.domain = "globex.example"})},
                                 {"c.xml", samples::xml({.domain = "nobody.example"})}}),
                   {}, 3);
  workspace.configure(
      "[tenants.acme]\ndomains = [\"acme.example\"]\n"
      "[tenants.globex]\ndomains = [\"globex.example\"]");
  const Json retried = workspace.json({"quarantine", "retry"});
  CHECK(retried["new"] == 1);
  CHECK(retried["duplicates"] == 0);
  CHECK(retried["quarantined"] == 1);
  CHECK(workspace.json({"quarantine", "retry"})["new"] == 0);
  const Json filed = workspace.json({"reports", "list", "--tenant", "globex"}).at(0);
  CHECK(filed["arrived_at"] == "2025-11-03T00:00:01Z");
  CHECK(workspace.run({"reports", "raw", filed["id"].dump()}).out ==
        samples::xml({.domain = "globex.example"}));
}

TEST_CASE("a retry under a raised limit unpacks what was refused") {
  Workspace workspace("[limits]\ncontainer_depth = 1");
  const std::string inner =
      samples::zip({{"a.xml", samples::xml({})}, {"b.xml", samples::xml({.report_id = "b"})}});
  workspace.import(samples::zip({{"inner.zip", inner}}), {}, 3);
  CHECK(workspace.json({"quarantine", "list"}).at(0)["reason"] == "over-limit");
  workspace.configure("");
  CHECK(workspace.json({"quarantine", "retry"})["new"] == 2);
  CHECK(workspace.json({"quarantine", "list"}).empty());
}
