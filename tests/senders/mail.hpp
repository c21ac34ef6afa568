#pragma once

#include "support/workspace.hpp"

// Made-up mail of acme.example's.
namespace dmarc::test {

// Nothing vouches for it.
inline samples::Row forged(std::string address, Count count) {
  return {.source_ip = std::move(address), .count = count, .dkim = false, .spf = false};
}

// Signed by `signer` alone, so it fails DMARC.
inline samples::Row signed_by(std::string signer, Count count) {
  samples::Row row = forged("198.51.100.1", count);
  row.signatures = {{std::move(signer)}};
  return row;
}

// Signed by `signer` and by the domain itself.
inline samples::Row sent_through(std::string signer, Count count) {
  return {.source_ip = "198.51.100.1", .count = count, .signatures = {{"acme.example"}, {std::move(signer)}}};
}

inline samples::SampleReport days_ago(int days, std::vector<samples::Row> rows = {{}},
                                      const std::string& reporter = "Receiver") {
  static const Day kToday = day_of(now());
  return {.org_name = reporter,
          .report_id = std::to_string(days),
          .begin = kToday - std::chrono::days{days},
          .rows = std::move(rows)};
}

}  // namespace dmarc::test
