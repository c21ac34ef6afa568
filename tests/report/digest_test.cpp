#include <catch2/catch.hpp>
#include <pugixml.hpp>
#include <random>
#include <set>
#include <sstream>

#include "report/reading.hpp"
#include "samples/reports.hpp"

namespace dmarc::test {
namespace {

Sha256 content_of(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return only_report(text.str()).content;
}

void shuffle_children(pugi::xml_node parent, std::mt19937& random) {
  std::vector<pugi::xml_node> children(parent.begin(), parent.end());
  std::ranges::shuffle(children, random);
  for (const pugi::xml_node child : children) shuffle_children(parent.append_move(child), random);
}

Sha256 content_with(std::vector<samples::Row> rows) {
  return only_report(samples::xml({.rows = std::move(rows)})).content;
}

}  // namespace

TEST_CASE("content is the same in any order of elements") {
  pugi::xml_document document;
  REQUIRE(document.load_string(every_field().c_str()));
  const Sha256 clean = only_report(every_field()).content;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    shuffle_children(document.first_child(), random);
    CAPTURE(seed);
    REQUIRE(content_of(document) == clean);
  }
}

TEST_CASE("content changes with any one value") {
  pugi::xml_document document;
  REQUIRE(document.load_string(every_field().c_str()));
  std::set<Sha256> seen{content_of(document)};
  for (const pugi::xpath_node& found : document.select_nodes("//text()[not(parent::version)]")) {
    pugi::xml_node text = found.node();
    const std::string before = text.value();
    CAPTURE(before);
    text.set_value((before + "1").c_str());
    CHECK(seen.insert(content_of(document)).second);
    text.set_value(before.c_str());
  }
  CHECK(seen.size() > 50);
  CHECK(seen.insert(only_report(replaced(every_field(), "<envelope_from/>", "")).content).second);
}

TEST_CASE("records are a multiset") {
  const samples::Row passing{.source_ip = "192.0.2.1"};
  const samples::Row other{.source_ip = "192.0.2.2"};
  const samples::Row failing{.source_ip = "192.0.2.2", .dkim = false};
  CHECK(content_with({passing, other, failing, passing}) == content_with({failing, passing, passing, other}));
  CHECK(content_with({passing, passing}) != content_with({passing}));
  CHECK(content_with({passing, passing, other}) != content_with({passing, other, other}));
  CHECK(content_with({passing, failing}) != content_with({{.source_ip = "192.0.2.1", .dkim = false}, other}));
}

}  // namespace dmarc::test
