#pragma once

#include <string_view>

// What names, types and subjects claim. They never decide how bytes are read, only whether something
// that holds no report should have held one.
namespace dmarc::report {

// Each claim is stronger than the one before.
enum class Claim { none, xml, report };

Claim claim_of(std::string_view file_name, std::string_view media_type = {});
bool announces_aggregate_report(std::string_view subject);
bool announces_failure_report(std::string_view subject);
bool is_failure_report(std::string_view media_type, std::string_view bytes);
bool is_tls_report(std::string_view bytes);
// A folder, or a file that an operating system adds to an archive.
bool is_archive_clutter(std::string_view member_name);
// A gzip, zip or XML file in base64, as is left where a mail does not name its transfer encoding.
bool is_bare_base64(std::string_view bytes);

}  // namespace dmarc::report
