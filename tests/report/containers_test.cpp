#include <atomic>
#include <catch2/catch.hpp>
#include <thread>

#include "core/encoding.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "report/reading.hpp"
#include "samples/reports.hpp"
#include "support/paths.hpp"

namespace dmarc::test {
namespace {

using samples::gzip;
using samples::mail;
using samples::mbox_entry;
using samples::zip;

// Offsets in a zip's directory entry.
constexpr std::size_t kFlags = 8;
constexpr std::size_t kChecksum = 16;
constexpr std::size_t kPackedSize = 20;
constexpr std::size_t kSize = 24;

std::string with_entry_bytes(std::string archive, std::size_t offset, std::string_view bytes) {
  archive.replace(archive.rfind("PK\x01\x02") + offset, bytes.size(), bytes);
  return archive;
}

std::string single_part(std::string_view headers, std::string_view body) {
  return "From: someone@receiver.example\nSubject: Hello\n" + std::string(headers) + "\n" + std::string(body);
}

std::string personal(std::string_view attachment, const std::string& name, const std::string& type) {
  return mail(attachment, {.subject = "Hello", .file_name = name, .content_type = type});
}

}  // namespace

TEST_CASE("a report is found in any wrapper, by content alone") {
  const std::string& xml = every_field();
  const std::string packed = gzip(xml);
  const std::string zipped = zip({{"a.xml", xml}});
  const std::string base64 = "Content-Transfer-Encoding: base64\n";
  const std::vector<std::string> wrappers{
      packed,
      packed + "\r\n",
      packed + "\xff\xff\xff\x7f",
      gzip(xml.substr(0, 500)) + gzip("") + gzip(xml.substr(500)),
      gzip(packed),
      zipped,
      zipped + "\r\n",
      with_entry_bytes(zipped, kSize, std::string("\x01\0\0\0", 4)),
      zip({{"d/", ""}, {"d/a.gz", packed}, {"__MACOSX/d/._a.xml", "junk"}, {".DS_Store", "junk"}}),
      mail(packed),
      mail(zipped),
      mail(xml, {.content_type = "text/plain; charset=utf-16"}),
      "\xEF\xBB\xBF" + mail(packed),
      mbox_entry(mail(packed)),
      replaced(mail(packed), "Content-Type: application", "ContentType: application"),
      replaced(mail(packed), "Content-Transfer-Encoding: base64\r\n", ""),
      replaced(mail(packed), "--part--\r\n", ""),
      replaced(mail(packed), "MIME-Version", "a line that is no header\r\nMIME-Version"),
      single_part(base64, base64_encode(packed)),
      single_part("Content-Transfer-Encoding: binary\n", packed),
      single_part("", xml),
      mail(mail(zipped), {.file_name = "forwarded.eml", .content_type = "message/rfc822"}),
      gzip(zip({{"inbox", mbox_entry(mail(gzip(zipped)))}})),
  };
  for (std::size_t index = 0; index < wrappers.size(); ++index) {
    CAPTURE(index);
    CHECK(only_report(wrappers[index]).fingerprint == Sha256::of(xml));
    CHECK(report::extract_document(wrappers[index], Sha256::of(xml), {}) == xml);
    CHECK_FALSE(read(wrappers[index]).facts.ordinary_mail);
  }
  CHECK_FALSE(report::extract_document(packed, Sha256::of("another"), {}));
}

TEST_CASE("base64 is read whatever its padding") {
  for (const std::string& xml : {every_field(), every_field() + " ", every_field() + "  "}) {
    std::string bare = base64_encode(xml);
    std::erase(bare, '=');
    for (const char* padding : {"", "=", "==", "===\n"}) {
      CHECK(only_report(single_part("Content-Transfer-Encoding: base64\n", bare + padding)).fingerprint ==
            Sha256::of(xml));
    }
  }
}

TEST_CASE("a forwarded report has the facts of the outermost mail") {
  const Reading reading = read(read_file(source_path("fixtures/quirks/forwarded.eml")));
  REQUIRE(reading.story() == "[2/2:report.xml] report\n");
  CHECK(reading.aggregates()[0].report.org_name == "Empfänger");
  const MailFacts facts = reading.facts.mail.value();
  CHECK(facts.sender == "postmaster@acme.example");
  CHECK(facts.subject == "Fwd: für euch");
  CHECK(facts.message_id == "<1@acme.example>");
  CHECK_THAT(facts.authentication_results, Catch::StartsWith("mx.collector.example; spf=pass"));
  CHECK(facts.dmarc_result == "fail");
}

TEST_CASE("blanks at the ends of a mail's lines change nothing") {
  const std::string clean = read_file(source_path("fixtures/quirks/forwarded.eml"));
  std::string padded;
  for (const std::string_view line : split(clean, '\n')) padded.append(line).append(" \t\r\n");
  CHECK(only_report(padded).report == only_report(clean).report);
}

TEST_CASE("each member has its own path and outcome") {
  const Reading reading = read(zip({{"notes.txt", "Hello"},
                                    {"a.xml", every_field()},
                                    {"b.xml", every_field().substr(0, 900)},
                                    {"c.zip", zip({{"a.xml", every_field()}})},
                                    {"d.xml", "Hello"}}));
  CHECK(reading.outcome() == "unknown report truncated report malformed");
  CHECK(reading.parts.at(3).path == "4:c.zip/1:a.xml");
  CHECK(read(gzip(every_field())).parts.at(0).path.empty());
  CHECK(read(zip({{"notes.txt", "Hello"}, {"more.txt", "Hello"}})).story() == "[] unknown\n");
}

TEST_CASE("a delivery that is neither a report nor a mail is quarantined") {
  for (const char* bytes : {"Hello", "<html>Sign in</html>", R"({"error":"expired"})", "<feedback>\xff"}) {
    CAPTURE(bytes);
    CHECK(read(bytes).outcome() == "malformed");
    CHECK(read(gzip(bytes)).outcome() == "malformed");
  }
  CHECK(read("").outcome() == "truncated");

  const auto named = [](const std::string& name) {
    return gzip("Hello").replace(3, 1, "\x08").insert(10, name + '\0');
  };
  CHECK(read(named("report.xml")).outcome() == "malformed");
  CHECK(read(named("notes.txt")).outcome() == "unknown");
}

TEST_CASE("lines may end in CR alone") {
  const auto with_cr = [](std::string text) {
    std::erase(text, '\r');
    std::ranges::replace(text, '\n', '\r');
    return text;
  };
  const std::string whole = mail(gzip(every_field()));
  for (const std::string& bytes : {whole, mbox_entry(whole)}) {
    CHECK(only_report(with_cr(bytes)).fingerprint == Sha256::of(every_field()));
  }
  CHECK(only_report(with_cr(every_field())).fingerprint == Sha256::of(with_cr(every_field())));
}

TEST_CASE("a damaged archive is quarantined") {
  const std::string zipped = zip({{"a.xml", every_field()}});
  CHECK_THAT(read(with_entry_bytes(zipped, kFlags, "\x01")).story(),
             Catch::Contains("bad-archive") && Catch::Contains("encrypted"));
  CHECK_THAT(read(with_entry_bytes(zipped, kChecksum, "oops")).story(), Catch::Contains("checksum"));
  CHECK_THAT(read(with_entry_bytes(zipped, kPackedSize, "\xff\x7f")).story(), Catch::Contains("overlaps"));
  CHECK(read("7z\xBC\xAF\x27\x1C and so on").outcome() == "bad-archive");
  for (const std::string& whole : {gzip(every_field()), zipped}) {
    for (std::size_t size = 4; size < whole.size(); ++size)
      REQUIRE(read(whole.substr(0, size)).outcome() == "bad-archive");
  }
}

TEST_CASE("archives that were joined lose no report unseen") {
  const std::string first = zip({{"a.xml", every_field()}});
  const std::string second = zip({{"b.xml", samples::xml({})}});
  CHECK_THAT(read(first + second).outcome(), Catch::Contains("bad-archive"));
  CHECK(read(gzip(every_field()) + second).outcome() == "bad-archive");
  CHECK(read(gzip(every_field()) + "\r\n" + gzip(samples::xml({}))).outcome() == "report report");
  CHECK(read(zip({{"a.zip", first}, {"b.zip", second}})).outcome() == "report report");
}

TEST_CASE("mails are read on several threads at once") {
  const std::string bytes = read_file(source_path("fixtures/quirks/forwarded.eml"));
  std::atomic<int> reports = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 250; ++round) reports += read(bytes).outcome() == "report" ? 1 : 0;
    });
  }
  threads.clear();
  CHECK(reports == 1000);
}

TEST_CASE("only mail that has nothing to do with reports is ordinary") {
  const std::string document =
      zip({{"[Content_Types].xml", "<Types/>"}, {"word/document.xml", "<w:p>feedback</w:p>"}});
  for (const std::string& bytes : {
           single_part("", "Lunch?\n"),
           single_part("", "<feedback> is the root, and <report_metadata> comes next.\n"),
           single_part("Content-Type: text/html\n", "<html><feedback><b>Tell us</b></feedback></html>"),
           personal("%PDF-1.7", "invoice.pdf", "application/pdf"),
           personal("<?xml version='1.0'?><invoice/>", "invoice.xml", "text/xml"),
           personal(document, "letter.docx", "application/octet-stream"),
           personal(zip({{"a.jpg", "\xFF\xD8"}}), "photos.zip", "application/zip"),
       }) {
    const Reading reading = read(bytes);
    CHECK(reading.story() == "[] mail\n");
    CHECK(reading.facts.ordinary_mail);
  }

  const std::vector<std::pair<std::string, std::string>> kept{
      {mail(gzip("unused")), "malformed"},
      {personal("Removed by the virus scanner", "a.xml.gz", "text/plain"), "malformed"},
      {personal("", "report.xml", "text/xml"), "malformed"},
      {personal(zip({{"a.txt", "Hello"}}), "receiver.example!acme.example!1!2.zip", "application/zip"),
       "unknown malformed"},
      {mail("TNEF", {.file_name = "winmail.dat", .content_type = "application/ms-tnef"}),
       "unknown malformed"},
      {personal("Feedback-Type: auth-failure\n", "", "message/feedback-report"), "failure-report"},
      {mail(gzip(R"({"organization-name":"Receiver","policies":[]})")), "tls-report"},
      {replaced(personal(gzip(every_field()), "a", "application/gzip"), "boundary=\"part",
                "boundary=\"other"),
       "truncated"},
  };
  for (const auto& [bytes, outcome] : kept) {
    const Reading reading = read(bytes);
    CHECK(reading.outcome() == outcome);
    CHECK_FALSE(reading.facts.ordinary_mail);
  }
}

TEST_CASE("a report mail cut at any byte is never ordinary") {
  const std::string whole = personal(gzip(samples::xml({})), "a", "application/gzip");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CAPTURE(size);
    REQUIRE_FALSE(read(whole.substr(0, size)).facts.ordinary_mail);
  }
}

TEST_CASE("an mbox splits alike through a buffer of any size") {
  const std::vector<std::string> mails{
      mbox_entry(single_part("", "Hello\n\nFrom what I hear\nNote: all is well\n")),
      "From -\r\nSubject: Two\r\n\r\nHello\r\n", mbox_entry(mail(gzip(every_field())))};
  const std::string whole = mails[0] + mails[1] + mails[2];
  REQUIRE(report::is_mbox(whole));
  CHECK_FALSE(report::is_mbox("From: someone@acme.example\n"));
  for (std::size_t buffered = 0; buffered <= whole.size(); ++buffered) {
    std::vector<std::string> found;
    std::string_view rest(whole.data(), buffered);
    while (const auto one = report::take_mail(rest, true)) found.emplace_back(*one);
    rest = {rest.data(), whole.data() + whole.size()};
    while (const auto one = report::take_mail(rest, false)) found.emplace_back(*one);
    REQUIRE(found == mails);
  }
  const Reading nested = read(gzip(whole));
  CHECK(nested.story() == "[1] mail\n[2] mail\n[3/2:report.xml.gz] report\n");
  CHECK_FALSE(nested.facts.mail);
}

TEST_CASE("an mbox's quoting is undone") {
  const std::string entry =
      mbox_entry(single_part("", replaced(every_field(), "Receiver", "Mail\n>From Us")));
  CHECK(only_report(entry).report.org_name == "Mail\nFrom Us");
}

}  // namespace dmarc::test
