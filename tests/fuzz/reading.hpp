#pragma once

#include <cstdint>
#include <cstdlib>
#include <set>

#include "core/text.hpp"
#include "report/read.hpp"

namespace dmarc::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

inline void check_report(const report::Aggregate& aggregate) {
  const Report& report = aggregate.report;
  Count messages = 0;
  for (const Record& record : report.records) {
    require(record.count >= 0 && record.evaluation < report.evaluations.size());
    messages += record.count;
  }
  require(messages == aggregate.messages && aggregate.passed <= messages && !report.policy.domain.empty());
  for (const std::string& text : {report.org_name, report.email, report.report_id, report.policy.domain}) {
    require(valid_text(text) == text);
  }
}

// Reads a delivery, and aborts if the outcome breaks a promise of report/read.hpp.
inline void check_reading(std::string_view bytes) {
  const Limits limits{.unpacked_bytes = kMiB};
  std::set<std::string> paths;
  bool only_mail = true;
  const report::DeliveryFacts facts = report::read_delivery(bytes, limits, [&](const report::Part& part) {
    require(valid_text(part.path) == part.path && paths.insert(part.path).second);
    only_mail = only_mail && std::holds_alternative<report::Other>(part.found);
    if (const auto* aggregate = std::get_if<report::Aggregate>(&part.found)) {
      check_report(*aggregate);
      require(report::extract_document(bytes, aggregate->fingerprint, limits).has_value());
    }
  });
  require(!paths.empty() && (!facts.ordinary_mail || (only_mail && paths.size() == 1)));
}

}  // namespace dmarc::fuzz
