#include <catch2/catch.hpp>

#include "core/address.hpp"
#include "core/encoding.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "dmarc/error.hpp"
#include "dmarc/sha256.hpp"

using namespace dmarc;

TEST_CASE("times are read in the spellings that APIs and people use") {
  for (const char* text : {"2026-11-01T00:00:00Z", "2026-11-01t01:00:00.75+01:00", "2026-11-01 00:00:00",
                           "2026-11-01T00:00", "2026-11-01", "1793491200", "1793491200.5"}) {
    CAPTURE(text);
    CHECK(format_time(parse_time(text).value()) == "2026-11-01T00:00:00Z");
  }
  for (const char* text : {"", "01/02/2026", "2026-13-01", "-5", "soon"}) CHECK_FALSE(parse_time(text));
}

TEST_CASE("durations need their unit") {
  CHECK(parse_duration("1h 30M") == Duration{5400});
  CHECK(format_duration(Duration{187'200}) == "2d 4h");
  for (const char* text : {"", "5", "h", "5x", "-1s", "99999999999999999w"})
    CHECK_FALSE(parse_duration(text));
}

TEST_CASE("a period knows its name and the one before it") {
  CHECK(Period::parse("2024-03").previous().last == Period::parse("2024-02-29").first);
  CHECK(Period::parse("2026-11-01..2026-11-30").name() == "2026-11");
  CHECK(Period::parse("2026/11/8..2026/11/14").previous().name() == "2026-11-01..2026-11-07");
  CHECK(std::chrono::weekday{Period::parse("last-week").first} == std::chrono::Monday);
  CHECK(Period::parse("last-month").is_month());
  for (const char* text : {"2026", "2026-02-30", "01/02/2026", "2026-11-02..2026-11-01"}) {
    CHECK_THROWS_AS(Period::parse(text), Error);
  }
}

TEST_CASE("a stranger's text cannot drive a terminal") {
  CHECK(printable("a\x1b[2J\n\xff") == "a\\x1b[2J\\x0a\xEF\xBF\xBD");
  CHECK(printable("\xC2\x9B") == "\\x9b");
}

TEST_CASE("domains compare in one form") {
  CHECK(canonical_domain(" Bücher.Example. ") == "xn--bcher-kva.example");
}

TEST_CASE("networks hold their addresses") {
  const auto holds = [](const char* network, const char* address) {
    return Network::parse(network).value().contains(Address::parse(address).value());
  };
  CHECK(holds("192.0.2.0/25", "::ffff:192.0.2.127"));
  CHECK_FALSE(holds("192.0.2.0/25", "192.0.2.128"));
  CHECK(holds("2001:db8::/32", "2001:DB8:1::1"));
  CHECK_FALSE(holds("0.0.0.0/0", "2001:db8::1"));
  CHECK_FALSE(Network::parse("192.0.2.0/33"));
}

TEST_CASE("base64 is read in either alphabet, and nothing else is") {
  CHECK(base64_decode("+/8=\r\n") == "\xFB\xFF");
  CHECK(base64_decode(base64url_encode("\xFB\xFF")) == "\xFB\xFF");
  CHECK_FALSE(base64_decode("<feedback>"));
}

TEST_CASE("SHA-256 matches the standard's test vector") {
  CHECK(Sha256::of("abc").hex() == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("a remembered secret is masked, encoded or not") {
  remember_secret("p@ss word");
  CHECK(mask_secrets("a p@ss word b p%40ss%20word") == "a *** b ***");
}
