#include "report/clues.hpp"

#include "core/text.hpp"
#include "report/scan.hpp"

namespace dmarc::report {

Claim claim_of(std::string_view file_name, std::string_view media_type) {
  const std::string name = ascii_lower(trim(file_name.substr(file_name.rfind('/') + 1)));
  const bool packed = name.ends_with(".gz") || name.ends_with(".gzip") || name.ends_with(".zip");
  const bool xml = name.ends_with(".xml");
  // receiver!domain!begin!end
  if (std::ranges::count(name, '!') >= 3 && !contains(name, "!!")) return Claim::report;
  if ((packed || xml) && contains(name, "dmarc")) return Claim::report;
  if (packed && contains(name, ".xml.")) return Claim::report;
  if (name.empty() && contains(media_type, "zip")) return Claim::report;
  return xml || is_one_of(media_type, {"text/xml", "application/xml"}) ? Claim::xml : Claim::none;
}

bool announces_aggregate_report(std::string_view subject) {
  const std::string lower = ascii_lower(subject);
  return contains(lower, "report domain:") || contains(lower, "dmarc aggregate report");
}

bool announces_failure_report(std::string_view subject) {
  const std::string lower = ascii_lower(subject);
  return contains(lower, "dmarc") &&
         (contains(lower, "failure report") || contains(lower, "forensic report"));
}

bool is_failure_report(std::string_view media_type, std::string_view bytes) {
  // Exim sends its notice as plain text.
  return media_type == "message/feedback-report" ||
         bytes.starts_with("A message claiming to be from you has failed the published DMARC");
}

bool is_tls_report(std::string_view bytes) {
  return without_leading_blanks(without_bom(bytes)).starts_with('{') && contains(bytes, "\"policies\"") &&
         (contains(bytes, "\"organization-name\"") || contains(bytes, "\"report-id\""));
}

bool is_archive_clutter(std::string_view member_name) {
  const std::string_view name = member_name.substr(member_name.find_last_of("/\\") + 1);
  return name.empty() || name.starts_with("._") || is_one_of(name, {".DS_Store", "Thumbs.db", "desktop.ini"});
}

bool is_bare_base64(std::string_view bytes) {
  bytes = without_leading_blanks(bytes);
  return bytes.starts_with("H4sI") || bytes.starts_with("UEsDB") || bytes.starts_with("PD94bWw");
}

}  // namespace dmarc::report
