#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "dmarc/limits.hpp"
#include "dmarc/report.hpp"
#include "dmarc/sha256.hpp"

// Bytes to reports. Pure, and safe to call from any thread. Bad input is an outcome, never an exception.
namespace dmarc::report {

// Raised whenever the same bytes would be read differently.
inline constexpr int kParserVersion = 1;

// An element or keyword that no RFC has.
struct Novelty {
  std::string path;   // such as "policy_published/rf"
  std::string value;  // for a keyword; empty for an element
};

struct Aggregate {
  Report report;
  Sha256 fingerprint;  // of the unpacked XML bytes, before any repair
  Sha256 content;      // of what it says, whatever its layout, encoding, namespace or order
  Count messages = 0;
  Count passed = 0;
  std::vector<Novelty> novelties;  // distinct, short and few
};

// Not an aggregate report, and not posing as one.
struct Other {
  std::string kind;  // "failure-report", "tls-report", "mail" or "unknown"
};

struct Unreadable {
  QuarantineReason reason{};
  std::string detail;  // the cause, and where in the document
};

struct Part {
  // Where it lies in the delivery, unique within it and the same on every reading, whatever the limits.
  // Empty for a delivery that is one bare or gzipped document.
  std::string path;
  std::variant<Aggregate, Other, Unreadable> found;
};

struct DeliveryFacts {
  std::optional<MailFacts> mail;
  // Mail that neither holds nor poses as any kind of report. It may be private, so it is not kept.
  bool ordinary_mail = false;
};

// Told how many more bytes a reading is about to hold, before it takes them; the calls add up to its peak,
// and a small report makes none. It may block until they are free.
using ReserveMemory = std::function<void(std::int64_t bytes)>;

// Gives `take` at least one part. A mail's covering text and an archive's folders and metadata files are no
// parts; a mail or archive with nothing else in it is one `Other`.
DeliveryFacts read_delivery(std::string_view bytes, const Limits& limits,
                            const std::function<void(Part)>& take, const ReserveMemory& reserve = {});

// Shows, unparsed, all that can be unpacked from the delivery: each part's document, at the part's path, and
// also what is no part. Reports joined in one file are shown both together and one by one.
using VisitDocument = std::function<void(std::string_view path, std::string_view document)>;
void for_each_document(std::string_view bytes, const Limits& limits, const VisitDocument& visit);

// The unpacked bytes of the document with this fingerprint, if the delivery holds it.
std::optional<std::string> extract_document(std::string_view bytes, const Sha256& fingerprint,
                                            const Limits& limits);

// Whether the bytes are a gzip or zip file, which would not shrink again.
bool is_compressed(std::string_view bytes);

// An mbox, by its first bytes.
bool is_mbox(std::string_view start);
// Cuts the first mail off the front of `mbox` and returns it as it lies there, "From " line included;
// read_delivery() takes it in that form. While `more_follows`, it returns nothing until the next mail has
// begun, so that a file of any size can be split through a buffer.
std::optional<std::string_view> take_mail(std::string_view& mbox, bool more_follows);

}  // namespace dmarc::report
