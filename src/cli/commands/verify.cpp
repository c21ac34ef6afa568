#include <fmt/core.h>

#include "cli/invocation.hpp"
#include "cli/output.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "form/care.hpp"

namespace dmarc::cli {
namespace {

void print_unread(const std::vector<Unread>& unread) {
  for (const Unread& version : unread) {
    print_line(
        fmt::format("report {} is kept, but was not read again: {}", version.version.value, version.cause));
  }
}

// A file too damaged to open is a finding like any other.
Verification open_and_verify(Invocation& invocation) {
  invocation.config();
  try {
    return verify(invocation.ledger());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::storage) throw;
    return {
        .damage = {{"database", error.what(), "Check that it is the right file. If so, restore a backup."}}};
  }
}

Exit run_verify(Invocation& invocation) {
  const Verification result = open_and_verify(invocation);
  const Exit status = result.ok() ? Exit::done : Exit::failed;
  if (invocation.json()) {
    print_json(result);
    return status;
  }
  for (const Damage& damage : result.damage) {
    print_line(fmt::format("{}: {}. {}", damage.thing, damage.problem, damage.remedy));
  }
  print_unread(result.unread);
  if (result.outdated > 0) {
    print_line(fmt::format("Another release's parser read {}. `reparse` reads them with this one.",
                           counted(result.outdated, "report")));
  }
  print_line(fmt::format("Checked {} deliveries, {} and {}: {}.", group_digits(result.deliveries),
                         counted(result.versions, "report"), counted(result.revisions, "revision"),
                         result.ok() ? "no damage" : counted(std::ssize(result.damage), "fault")));
  return status;
}

const Commands kCommands([] {
  return std::vector<Command>{
      {"verify", "Check all that is stored against its originals and hashes", {}, run_verify},
  };
});

}  // namespace
}  // namespace dmarc::cli
