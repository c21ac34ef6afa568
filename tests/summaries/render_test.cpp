#include "core/encoding.hpp"
#include "core/files.hpp"
#include "render/csv.hpp"
#include "render/numbers.hpp"
#include "render/summary.hpp"
#include "review/desk.hpp"

namespace dmarc::test {
namespace {

using Catch::Contains;

constexpr const char* kBranded = R"(
[operator]
name = "Northwind Mail"
logo = "logo.png"
[tenants.acme]
display_name = "Acme & Sons"
domains = ["acme.example"]
[tenants.globex]
domains = ["globex.example"]
)";

std::string rendered(const Desk& desk, const char* format, const char* revision) {
  const Finished shown = desk.run({"summary", "show", "--tenant", "acme", "--period", "2025-11", "--revision",
                                   revision, "--format", format});
  REQUIRE(shown.status == 0);
  return shown.out;
}

TEST_CASE("a revision renders the same whatever changes later") {
  Desk desk(kBranded);
  desk.write("logo.png", "first picture");
  desk.import(report_of(10));
  const Json issued =
      desk.summary("issue", {"--tenant", "acme", "--format", "json", "--out", desk.path("out")});
  CHECK(issued["sha256"] == Sha256::of(read_file(issued["file"])).hex());
  const auto all_forms = [&] {
    return Texts{rendered(desk, "html", "1"), rendered(desk, "csv", "1"), rendered(desk, "text", "1")};
  };
  const Texts before = all_forms();
  CHECK_THAT(before[0], Contains("Acme &amp; Sons") && Contains("Northwind Mail") &&
                            Contains("data:image/png;base64," + base64_encode("first picture")));

  desk.write("logo.png", "second picture");
  desk.configure("[tenants.acme]\ndisplay_name = \"Renamed\"\ndomains = [\"acme.example\"]\n");
  desk.import(report_of(15));
  desk.decide({"1", "accept"});
  CHECK(all_forms() == before);
  CHECK_THAT(rendered(desk, "html", "2"),
             Contains("Renamed") && Contains("was corrected: it now has 15 messages, not 10"));
}

// Customers hold these files. A new layout needs a new `format`, and must leave this one as it is.
TEST_CASE("a revision in format 1 renders as it did when it was issued") {
  Summary summary{.key = {"acme", Period::parse("2025-11-10..2025-11-12"), "acme.example"},
                  .live = false,
                  .document = read_file(source_path("tests/summaries/format_1.json"))};
  summary.sha256 = Sha256::of(summary.document);
  const auto digest = [](const std::string& text) { return Sha256::of(text).hex().substr(0, 16); };
  CHECK(digest(render::summary_html(summary)) == "280e3e1a3af5087f");
  CHECK(digest(render::summary_csv(summary)) == "7b2b0c8d3b15fe59");
  CHECK(digest(render::summary_text(summary)) == "021a4f25c9f20541");
}

TEST_CASE("a missing logo stops a first revision, but not a decision") {
  Desk desk(kBranded);
  desk.import(report_of(10));
  CHECK(desk.run({"summary", "issue", "--tenant", "acme", "--period", "2025-11"}).status == 2);
  const std::string logo = desk.write("logo.png", "picture");
  desk.summary("issue", {"--tenant", "acme"});
  REQUIRE(std::remove(logo.c_str()) == 0);
  desk.import(report_of(15));
  CHECK(desk.decide({"1", "accept"})["revisions"].size() == 1);
}

TEST_CASE("what the customer gets holds no reason, no reviewer, no other tenant and nothing that runs") {
  Desk desk(kBranded);
  desk.write("logo.png", "picture");
  desk.import(report_of(777'777, "g", "globex.example"));
  samples::SampleReport hostile{.org_name = "=cmd(),\"<script>alert(1)</script>{{> render/summary.html}}",
                                .rows = {{.dkim = false, .spf = false, .header_from = "<img src=x>"}}};
  desk.import(hostile);
  desk.summary("issue", {"--all-tenants"});
  hostile.rows[0].count = 2;
  desk.import(hostile);
  desk.json({"conflicts", "decide", "1", "accept", "--reason", "private words", "--by", "reviewer-name"});

  desk.summary("show", {"--tenant", "acme", "--revision", "2", "--format", "json", "--out", desk.path()});
  const std::string html = rendered(desk, "html", "2");
  const std::string csv = rendered(desk, "csv", "2");
  for (const std::string& form :
       {html, csv, rendered(desk, "text", "2"), read_file(desk.path("acme_2025-11_r2.json"))}) {
    CHECK_THAT(form, Contains("alert(1)") && !Contains("private words") && !Contains("reviewer-name") &&
                         !Contains("globex") && !Contains("777,777") && !Contains("777777"));
  }
  CHECK_THAT(html, !Contains("<script") && !Contains("<img src=x") && !Contains("http://") &&
                       !Contains("https://") && !Contains("url(") && !Contains("<link"));
  CHECK_THAT(html, Contains("Failures peaked on 1 Nov"));
  CHECK_THAT(csv, Contains(R"(acme,2025-11,2,reporters,"'=cmd(),""<script>)") &&
                      Contains("acme,2025-11,2,total,,1,2,0,2,0,0,2,0,0,0,,,,\r\n"));
}

TEST_CASE("a CSV cell is never a formula") {
  const auto cell = [](std::string_view text) {
    std::string out;
    render::append_csv_cell(out, text);
    return out;
  };
  CHECK(cell("plain") == "plain");
  CHECK(cell("").empty());
  CHECK(cell("a\"b\nc") == "\"a\"\"b\nc\"");
  CHECK(cell("a;=1") == "\"a;=1\"");
  for (const char* formula : {"=1", "+1", "-1", "@a"}) CHECK(cell(formula) == std::string("'") + formula);
  CHECK(cell("\t=1") == "\"'\t=1\"");
  CHECK(cell("\r=1") == "\"'\r=1\"");
}

TEST_CASE("a rate is never rounded to all or to none") {
  CHECK(render::percent(999'999, 1'000'000) == "99.9%");
  CHECK(render::percent(1, 1'000'000) == "<0.1%");
  CHECK(render::percent(2, 3) == "66.7%");
  CHECK(render::percent(3, 3) == "100%");
}

}  // namespace
}  // namespace dmarc::test
