// Collects from the configured providers, lists the open conflicts and brings stale summaries up to date.
//
//   collect [CONFIG]

#include <dmarc/conflicts.hpp>
#include <dmarc/summaries.hpp>
#include <dmarc/sync.hpp>
#include <iostream>

namespace {

int collect(const std::string& config_path) {
  dmarc::Ledger ledger(std::make_shared<dmarc::Config>(dmarc::load_config(config_path)),
                       dmarc::Ledger::Open::or_create);

  const dmarc::SyncResult result = dmarc::sync_providers(ledger);
  std::cout << result.total().tally.new_reports << " new reports\n";

  for (const dmarc::Conflict& conflict : dmarc::list_conflicts(ledger, {})) {
    std::cout << "conflict " << conflict.id.value << " for " << conflict.version.tenant << ": "
              << conflict.against.messages << " or " << conflict.version.messages << " messages\n";
  }
  for (const dmarc::Summary& summary : dmarc::recompute_summaries(ledger)) {
    std::cout << summary.key.name() << " is now at revision " << summary.revision.value_or(0) << '\n';
  }
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    return collect(count > 1 ? arguments[1] : "");
  } catch (const dmarc::Error& error) {
    std::cerr << error.what() << '\n' << error.remedy() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}
