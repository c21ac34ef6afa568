#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "core/json.hpp"
#include "core/text.hpp"
#include "support/workspace.hpp"

namespace dmarc::test {
namespace {

using samples::SampleReport;

// Through the engine's own shell, which knows nothing of our functions.
std::string rows_of(const Workspace& folder, Engine engine, const std::string& query) {
  const Finished finished =
      engine == Engine::sqlite
          ? samples::run({"sqlite3", "-readonly", "-nullvalue", "~", folder.database(), query})
          : samples::run({"psql", "-XAt", "-P", "null=~", "-c", query, folder.database()},
                         {.environment = {{"PGTZ", "UTC"}, {"PGCLIENTENCODING", "UTF8"}}});
  CHECK(finished.err.empty());
  return finished.out;
}

TEST_CASE("the views give the same rows on both engines") {
  const Engine engine = GENERATE(Engine::sqlite, Engine::postgresql);
  Workspace folder("", engine);
  SampleReport report{
      .org_name = "Réceiver",
      .rows = {
          {.count = 5'000'000'000},
          {.source_ip = "2001:db8::1",
           .count = 7,
           .dkim = false,
           .spf = false,
           .disposition = "reject",
           .header_from = "0",
           .spf_domain = "other.example",
           .spf_result = "softfail",
           .reason = "forwarded",
           .envelope_to = "to.example"},
          {.source_ip = "192.0.2.3", .count = 2},
          {.count = 1, .spf = false, .signatures = {{"a.example", "s\"1\\", "fail"}, {"acme.example"}}}}};
  folder.import(report);
  report.rows.resize(1);
  REQUIRE(folder.import(report)["conflicts"] == 1);

  CHECK(rows_of(folder, engine,
                "SELECT record, source_ip, messages, passed, disposition, dkim, spf, reason, header_from, "
                "envelope_to, dkim_domain, dkim_selector, dkim_result, spf_domain, spf_result "
                "FROM counted_records ORDER BY record") ==
        "1|192.0.2.1|5000000000|5000000000|none|pass|pass|~|acme.example|~|acme.example|s1|pass|acme.example|"
        "pass\n"
        "2|2001:db8::1|7|0|reject|fail|fail|forwarded|0|to.example|~|~|~|other.example|softfail\n"
        "3|192.0.2.3|2|2|none|pass|pass|~|acme.example|~|acme.example|s1|pass|acme.example|pass\n"
        "4|192.0.2.1|1|1|none|pass|fail|~|acme.example|~|a.example|s\"1\\|fail|acme.example|fail\n");
  CHECK(rows_of(folder, engine,
                "SELECT DISTINCT report, tenant, domain, day, epoch_day, org_name, report_id, envelope_from "
                "FROM counted_records") == "1|default|acme.example|2025-11-01|20393|Réceiver|report-1|~\n");
  CHECK(rows_of(folder, engine, "SELECT * FROM daily_totals WHERE day >= '2025-11-01'") ==
        "2025-11-01|20393|default|acme.example|1|5000000010|5000000003|7\n");
  CHECK(rows_of(folder, engine,
                "SELECT id, provider, email, records, failed, period_end FROM counted_reports") ==
        fmt::format("1|import|dmarc@receiver.example|4|7|{}\n",
                    engine == Engine::sqlite ? "2025-11-01T23:59:59Z" : "2025-11-01 23:59:59+00"));
}

TEST_CASE("PostgreSQL unpacks an evaluation once, not once for each of its records") {
  Workspace folder("", Engine::postgresql);
  folder.import(SampleReport{.rows = std::vector<samples::Row>(77)});
  const std::string plan =
      rows_of(folder, Engine::postgresql, "EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM counted_records");
  CHECK_THAT(plan, Catch::Contains("rows=77 loops=1") && !Catch::Contains("loops=77"));
}

}  // namespace
}  // namespace dmarc::test
