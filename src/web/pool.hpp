#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "dmarc/ledger.hpp"

namespace dmarc::web {

// Lends out connections to the ledger, opening them as they are needed.
class Pool {
 public:
  // Goes back to the pool when its last copy is dropped.
  using Lease = std::shared_ptr<Ledger>;

  Pool(std::size_t size, Duration patience, std::shared_ptr<const Config> config)
      : size_(size), patience_(patience), config_(std::move(config)) {}

  // Throws `unavailable` if none comes free in time, or the database cannot be opened.
  Lease take();
  // No connection that is open now is lent again: after a fault, any of them may be dead.
  void renew();
  void use(std::shared_ptr<const Config> config);

 private:
  void give_back(std::unique_ptr<Ledger> ledger, std::size_t generation);

  std::size_t size_;
  Duration patience_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::shared_ptr<const Config> config_;
  std::vector<std::unique_ptr<Ledger>> idle_;
  std::size_t lent_ = 0;
  std::size_t generation_ = 0;
};

// Apart, so that neither writers who wait for the write lock nor long downloads keep a page waiting.
struct Pools {
  explicit Pools(const std::shared_ptr<const Config>& config)
      : readers(8, Duration{10}, config),
        writers(2, Duration{30}, config),
        downloads(4, Duration{0}, config) {}

  void renew() {
    for (Pool* pool : {&readers, &writers, &downloads}) pool->renew();
  }
  void use(const std::shared_ptr<const Config>& config) {
    for (Pool* pool : {&readers, &writers, &downloads}) pool->use(config);
  }

  Pool readers;
  Pool writers;
  Pool downloads;
};

}  // namespace dmarc::web
