#pragma once

#include <stop_token>

#include "bench/harness.hpp"
#include "bench/workload.hpp"

namespace dmarc::bench {

// A year of reports, with open conflicts and an issued month for one tenant, and some quarantine.
class FullStore : public Store {
 public:
  FullStore(Bench& bench, const Workload& reports, int tenant_number);

  // Syncs a workload into it through the library, without files.
  void add(const Workload& reports, const std::stop_token& stop = {}) const;
  // Its usual configuration, with more keys for each tenant and more tables.
  void configure_with(std::string_view tenant_keys, std::string_view tables) const;

  const Workload workload;
  const std::string tenant;
  const std::string month = Period::parse("last-month").name();
  std::int64_t records = 0;
  std::string quarantined;  // the id of a part
};

using FullStores = std::vector<std::unique_ptr<FullStore>>;

// One row for the same work on each store; the target holds for all.
void row_for_each(Bench& bench, const FullStores& stores, std::string_view work, double limit_seconds,
                  const std::function<double(const FullStore&)>& seconds);

// In `line`, T, M and Q stand for the store's tenant, its month and its quarantined part.
void time_command(Bench& bench, const FullStores& stores, std::string_view line, double limit_seconds = 0,
                  int times = 1);
void bench_commands(Bench& bench, const FullStores& stores);
void bench_messages(Bench& bench, const FullStores& stores);  // after bench_commands(), which issues them
void bench_routes(Bench& bench, const FullStores& stores);
void bench_routes_during_sync(Bench& bench, const FullStore& store);

}  // namespace dmarc::bench
