#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "dmarc/reports.hpp"

namespace dmarc {

enum class ExportFormat { csv, jsonl };
constexpr auto names_of(ExportFormat) {
  return std::array{"csv", "jsonl"};
}

struct Exported {
  std::int64_t reports = 0;
  std::int64_t records = 0;
  std::int64_t pruned = 0;  // reports that are left out, because their records are no longer kept
};

// One line for each record of each counted version, or of the versions in the state or with the ids that the
// filter names. In one snapshot and in flat memory: `write` gets whole lines, some 64 KiB at a time.
// A provider that `may_name` refuses is left blank.
Exported export_records(Ledger& ledger, ReportFilter filter, ExportFormat format,
                        const std::function<void(std::string_view)>& write,
                        const std::function<bool(const std::string& provider)>& may_name = {});

}  // namespace dmarc
