#include "web/pool.hpp"

#include "dmarc/error.hpp"

namespace dmarc::web {

Pool::Lease Pool::take() {
  std::unique_lock lock(mutex_);
  if (!returned_.wait_for(lock, patience_, [&] { return lent_ < size_; })) {
    throw Error(ErrorKind::unavailable, "every connection to the database is in use");
  }
  ++lent_;
  const std::size_t generation = generation_;
  const auto config = config_;
  std::unique_ptr<Ledger> ledger;
  if (!idle_.empty()) {
    ledger = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();

  try {
    if (!ledger) ledger = std::make_unique<Ledger>(config, Ledger::Open::existing);
  } catch (const std::exception& error) {
    give_back(nullptr, generation);
    throw Error(ErrorKind::unavailable, error.what());
  }
  return {ledger.release(),
          [this, generation](Ledger* lent) { give_back(std::unique_ptr<Ledger>(lent), generation); }};
}

void Pool::give_back(std::unique_ptr<Ledger> ledger, std::size_t generation) {
  const std::scoped_lock lock(mutex_);
  if (ledger && generation == generation_) idle_.push_back(std::move(ledger));
  --lent_;
  returned_.notify_one();
}

void Pool::renew() {
  std::vector<std::unique_ptr<Ledger>> closing;  // outside the lock
  const std::scoped_lock lock(mutex_);
  closing.swap(idle_);
  ++generation_;
}

void Pool::use(std::shared_ptr<const Config> config) {
  {
    const std::scoped_lock lock(mutex_);
    config_ = std::move(config);
  }
  renew();
}

}  // namespace dmarc::web
