#include "cli/filters.hpp"
#include "cli/output.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "form/reports.hpp"

namespace dmarc::cli {
namespace {

Exit list(Invocation& invocation) {
  const ConflictFilter filter = conflict_filter(invocation);
  const auto conflicts = list_conflicts(invocation.ledger(), filter, paging(invocation));
  if (invocation.json()) {
    print_json_array(conflicts);
    return Exit::done;
  }
  Table table({">ID", "CLASS", "DECISION", "TENANT", "DOMAIN", "DAY", "REPORTER", ">VERSION", ">AGAINST",
               "MESSAGES", "REPORT ID"});
  for (const Conflict& conflict : conflicts) {
    const Version& version = conflict.version;
    table.add({std::to_string(conflict.id.value), std::string(name_of(conflict.kind)),
               std::string(conflict.decision ? name_of(*conflict.decision) : "open"), version.tenant,
               version.domain, format_day(version.day), version.reporter_name(),
               std::to_string(version.id.value), std::to_string(conflict.against.id.value),
               group_digits(conflict.against.messages) + " -> " + group_digits(version.messages),
               version.report_id});
  }
  table.print(filter.open_only ? "No open conflicts." : "No conflicts.");
  return Exit::done;
}

const Commands kCommands([] {
  return std::vector<Command>{
      {"conflicts", "Review different bytes that came under the same report ID"},
      {"conflicts list", "List the open conflicts", conflict_filter_options() + paging_options(), list},
  };
});

}  // namespace
}  // namespace dmarc::cli
