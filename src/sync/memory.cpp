#include "sync/memory.hpp"

#include <condition_variable>
#include <mutex>
#include <numeric>

namespace dmarc::sync {
namespace {

constexpr std::int64_t kUncounted = kMiB;  // ordinary reports take no lock

std::mutex mutex;
std::condition_variable freed;
std::list<std::int64_t> reservations;  // oldest first

}  // namespace

Reservation::~Reservation() {
  if (!held_) return;
  const std::scoped_lock lock(mutex);
  reservations.erase(*held_);
  freed.notify_all();
}

void Reservation::grow(std::int64_t bytes) {
  wanted_ += bytes;
  if (wanted_ <= kUncounted) return;
  std::unique_lock lock(mutex);
  if (!held_) held_ = reservations.insert(reservations.end(), 0);
  const auto mine = *held_;
  freed.wait(lock, [&] {
    return mine == reservations.begin() ||
           std::accumulate(reservations.begin(), reservations.end(), wanted_ - *mine) <= capacity_;
  });
  *mine = wanted_;
}

}  // namespace dmarc::sync
