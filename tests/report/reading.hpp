#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/read.hpp"

namespace dmarc::test {

// All that read_delivery() gave.
struct Reading {
  std::vector<report::Part> parts;
  report::DeliveryFacts facts;

  // A word for each part: "report", an Other's kind or a quarantine reason.
  [[nodiscard]] std::string outcome() const;
  // The outcome with paths and details.
  [[nodiscard]] std::string story() const;
  [[nodiscard]] std::vector<report::Aggregate> aggregates() const;
};

Reading read(std::string_view bytes, const Limits& limits = {});
// Fails the test unless the delivery is one report and nothing else.
report::Aggregate only_report(std::string_view bytes);
// The kinds, with spaces between.
std::string repairs_of(const report::Aggregate& aggregate);

// Replaces the first `from`, and fails the test if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::string repeated(std::string_view text, std::size_t times);
// fixtures/quirks/every-field.xml
const std::string& every_field();

}  // namespace dmarc::test
