#include "support/trials.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"
#include "dmarc/care.hpp"
#include "dmarc/conflicts.hpp"
#include "dmarc/quarantine.hpp"
#include "dmarc/summaries.hpp"
#include "sql/database.hpp"

namespace dmarc::test {

std::int64_t setting(const char* variable, std::int64_t quick) {
  const char* given = std::getenv(variable);
  return given == nullptr ? quick : parse_integer(given).value();
}

void keep_files_in_memory() {
  if (access("/dev/shm", W_OK) == 0) setenv("TMPDIR", "/dev/shm", 0);
}

Ledger open_ledger(const std::string& config_path) {
  return {std::make_shared<Config>(load_config(config_path)), Ledger::Open::or_create};
}

std::string damage_in(Ledger& ledger) {
  std::string lines;
  for (const Damage& damage : verify(ledger).damage)
    lines += fmt::format("{}: {}\n", damage.thing, damage.problem);
  return lines;
}

std::string state_of(Ledger& ledger) {
  std::vector<std::string> lines;
  for (const ListedVersion& version : list_reports(ledger, {})) {
    lines.push_back(fmt::format("version {} {} {} {} {} {}{}", version.provider, version.tenant,
                                version.report_id, version.sha256.hex(), name_of(version.state),
                                version.messages, version.gone_at ? " gone" : ""));
  }
  for (const Conflict& conflict : list_conflicts(ledger, {.open_only = false})) {
    lines.push_back(fmt::format("conflict {} {} {}", conflict.version.sha256.hex(), name_of(conflict.kind),
                                conflict.decision ? name_of(*conflict.decision) : "open"));
  }
  for (const Quarantined& part : list_quarantine(ledger, {})) {
    lines.push_back(fmt::format("quarantined {} {}", part.provider, name_of(part.reason)));
  }
  for (const IssuedSummary& summary : list_summaries(ledger, {})) {
    lines.push_back(fmt::format("summary {} {} {} {}", summary.key.name(), summary.revision,
                                summary.totals.messages, summary.stale));
  }
  for (const std::string table : {"deliveries", "originals", "parts", "decisions"}) {
    lines.push_back(
        fmt::format("{} {}", table, *ledger.database().value<std::int64_t>("SELECT COUNT(*) FROM " + table)));
  }
  std::ranges::sort(lines);
  return join(lines, "\n");
}

}  // namespace dmarc::test
