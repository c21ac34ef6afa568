#pragma once

#include <atomic>

#include "sync/conveyor.hpp"
#include "sync/link.hpp"

namespace dmarc::sync {

// Downloads the conveyor's lots. An item that keeps failing is owed, and the others go on; when all fail, the
// provider is unavailable. Several threads share one.
class Fetcher {
 public:
  Fetcher(const Link& link, const Pass& pass, Conveyor& conveyor)
      : link_(link), pass_(pass), conveyor_(conveyor) {}

  void run();
  // After the pass: throws if it gave up on downloads and none succeeded.
  void check_any_succeeded() const;

 private:
  void fetch(Lot lot);
  // Takes what was delivered out of `lot`. Returns the last fault, if some remain.
  std::optional<Error> try_to_fetch(Lot& lot, int retries);
  void request(Lot& lot);
  void deliver(Slot& slot, providers::Download download);
  void weigh_failure(const Slot& slot, const Error& fault);
  void give_up(Slot& slot, const Error& fault);

  const Link& link_;
  const Pass& pass_;
  Conveyor& conveyor_;
  std::atomic<int> failures_in_a_row_ = 0;
  std::atomic<int> newest_failed_ = 0;
  std::atomic<bool> any_succeeded_ = false;
  std::once_flag first_failure_;
  std::optional<Error> first_fault_;
};

}  // namespace dmarc::sync
