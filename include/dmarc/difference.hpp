#pragma once

#include <array>
#include <string>
#include <vector>

#include "dmarc/report.hpp"

namespace dmarc {

struct FieldChange {
  std::string field;  // such as "policy.p" or "end"
  std::string before;
  std::string after;
};

enum class RowChangeKind { added, removed, recounted };
constexpr auto names_of(RowChangeKind) {
  return std::array{"added", "removed", "recounted"};
}

// A row is all the records that agree on source and evaluation.
struct RowChange {
  RowChangeKind kind{};
  std::string source_ip;
  std::size_t evaluation = 0;  // an index into Difference::evaluations
  Count before = 0;
  Count after = 0;
};

// The sums of all rows of a source that has a changed one.
struct SourceChange {
  std::string source_ip;
  Count messages_before = 0;
  Count messages_after = 0;
  Count passed_before = 0;
  Count passed_after = 0;
};

// How the rows after stand to the rows before. To contain a row is to have it, with no lower a count.
enum class RowRelation { same, contains, contained, disjoint, overlapping };
constexpr auto names_of(RowRelation) {
  return std::array{"same", "contains", "contained", "disjoint", "overlapping"};
}

// By meaning: layout and order make no difference.
struct Difference {
  std::vector<FieldChange> fields;
  std::vector<RowChange> rows;        // largest first
  std::vector<SourceChange> sources;  // largest first
  std::vector<Evaluation> evaluations;
  std::int64_t added_rows = 0;
  std::int64_t removed_rows = 0;
  std::int64_t recounted_rows = 0;
  std::int64_t unchanged_rows = 0;
  RowRelation relation{};
  bool same_sources = false;
};

Difference compare_reports(const Report& before, const Report& after);

}  // namespace dmarc
