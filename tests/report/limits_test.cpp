#include <catch2/catch.hpp>

#include "report/reading.hpp"
#include "samples/reports.hpp"

namespace dmarc::test {
namespace {

using samples::gzip;
using samples::zip;

std::string with_extension(const std::string& content) {
  return replaced(every_field(), "<record>", "<extension>" + content + "</extension><record>");
}

std::string nested_mail(std::string_view level, int depth) {
  std::string text = "From: someone@receiver.example\n";
  for (int number = 0; number < depth; ++number) {
    std::string one(level);
    while (one.find('#') != std::string::npos) one = replaced(one, "#", std::to_string(number));
    text += one;
  }
  return text + "\nHello\n";
}

}  // namespace

TEST_CASE("sizes are limited to the byte") {
  const std::string& xml = every_field();
  const auto size = static_cast<std::int64_t>(xml.size());
  CHECK(read(xml, {.delivery_bytes = size}).outcome() == "report");
  CHECK(read(xml, {.delivery_bytes = size - 1}).outcome() == "over-limit");
  for (const std::string& packed : {gzip(xml), gzip(xml) + "\r\n", zip({{"a.xml", xml}})}) {
    CHECK(read(packed, {.unpacked_bytes = size}).outcome() == "report");
    CHECK(read(packed, {.unpacked_bytes = size - 1}).outcome() == "over-limit");
  }
}

TEST_CASE("members share one budget, and keep their paths under any") {
  const std::string archive = zip({{"a.xml", every_field()},
                                   {"bomb", std::string(1'000'000, ' ')},
                                   {"b.xml", every_field()},
                                   {"c.xml", every_field()}});
  const Reading tight =
      read(archive, {.unpacked_bytes = 2 * static_cast<std::int64_t>(every_field().size())});
  CHECK(tight.outcome() == "report over-limit report over-limit");
  CHECK(tight.parts.back().path == read(archive).parts.back().path);
}

TEST_CASE("containers nest eight deep") {
  std::string packed = every_field();
  for (int depth = 0; depth < 8; ++depth) packed = depth % 2 == 0 ? gzip(packed) : zip({{"a", packed}});
  CHECK(read(packed).outcome() == "report");
  CHECK(read(gzip(packed)).outcome() == "over-limit");
}

TEST_CASE("a mail past a limit is kept") {
  const std::string head = "From: someone@receiver.example\nContent-Type: multipart/mixed; boundary=b\n";
  for (const std::string& bytes : {
           nested_mail("Content-Type: multipart/mixed; boundary=b#x\n\n--b#x\n", 20'000),
           nested_mail("Content-Type: message/rfc822\n\nSubject: #\n", 20'000),
           head + "\n" + repeated("--b\n\n", 300'000),
           head + "To: " + repeated("a@b,\n ", 50'000) + "\n\n",
       }) {
    const Reading reading = read(bytes);
    CHECK(reading.outcome() == "over-limit");
    CHECK_FALSE(reading.facts.ordinary_mail);
  }
  const std::string groups = "Content-Type: message/rfc822\n\nTo: " + repeated("a:", 30'000) + "\n";
  CHECK(read(nested_mail(groups, 1)).parts.size() == 1);
}

TEST_CASE("XML is limited in depth and in elements") {
  const auto nested = [](std::size_t depth) {
    return with_extension(repeated("<a>", depth) + repeated("</a>", depth));
  };
  CHECK(read(nested(62)).outcome() == "report");
  CHECK(read(nested(63)).outcome() == "over-limit");
  CHECK(read(nested(200'000)).outcome() == "over-limit");

  const std::string plain = samples::xml({.rows = {}});
  CHECK(read(plain, {.xml_elements = 15}).outcome() == "report");
  CHECK(read(plain, {.xml_elements = 14}).outcome() == "over-limit");
}

TEST_CASE("entity declarations and overlong values are refused") {
  const std::string long_text(1001, 'a');
  for (const std::string& bytes : {
           replaced(every_field(), "<feedback>", "<!DOCTYPE feedback [<!ENTITY a 'b'>]><feedback>"),
           replaced(every_field(), "Receiver", long_text),
           replaced(every_field(), "2025-11-01.acme", long_text),
           replaced(every_field(), "reject", long_text),
           replaced(every_field(), "no key", std::string(2'000'000, 'a')),
           with_extension("<a" + repeated(" b=''", 100) + "/>"),
       }) {
    CHECK(read(bytes).outcome() == "over-limit");
  }
  CHECK(read(with_extension("<!-- <!ENTITY a 'b'> -->")).outcome() == "report");
}

TEST_CASE("rows cannot multiply a record's results without end") {
  const std::string record = "<record>" + repeated("<row><count>1</count></row>", 2000) +
                             "<auth_results><dkim><human_result>" + std::string(500'000, 'a') +
                             "</human_result></dkim></auth_results></record><record>";
  CHECK_THAT(read(replaced(every_field(), "<record>", record)).story(), Catch::Contains("more memory"));
}

TEST_CASE("memory is reserved before a large document is unpacked") {
  const std::string xml = samples::xml({.rows = std::vector<samples::Row>(5000)});
  std::int64_t reserved = 0;
  std::int64_t reserved_at_part = 0;
  report::read_delivery(
      gzip(xml), {}, [&](const report::Part&) { reserved_at_part = reserved; },
      [&](std::int64_t bytes) { reserved += bytes; });
  CHECK(reserved_at_part >= static_cast<std::int64_t>(xml.size()));
  CHECK(reserved <= 2 * static_cast<std::int64_t>(xml.size()));
}

}  // namespace dmarc::test
