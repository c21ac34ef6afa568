#include "sync/conveyor.hpp"

#include <algorithm>

namespace dmarc::sync {
namespace {

constexpr std::int64_t kTransactionItems = 1000;
constexpr std::int64_t kItemsAhead = 3 * kTransactionItems;
// Real time, not the Clock's: it only decides which pages share a transaction.
constexpr std::chrono::seconds kCommitWithin{1};

std::int64_t size_of_download(const Slot& slot) {
  const auto* bytes = std::get_if<std::string>(&slot.download->body);
  return bytes == nullptr ? 0 : std::ssize(*bytes);
}

}  // namespace

bool Conveyor::has_room() const {
  if (pages_.empty()) return true;
  return !lockstep_ && listed_ - committed_ < kItemsAhead &&
         download_bytes_ + prepared_bytes_ <= limits_.ahead_bytes;
}

std::optional<std::int64_t> Conveyor::wait_to_list() {
  std::unique_lock lock(mutex_);
  if (!has_room()) writer_.notify_one();
  lister_.wait(lock, [&] { return halted_ || has_room(); });
  return halted_ ? std::nullopt : std::optional(committed_);
}

void Conveyor::add(std::unique_ptr<PageWork> work, std::vector<Lot> lots) {
  const std::scoped_lock lock(mutex_);
  if (halted_) return;
  for (Slot& slot : work->slots) {
    if (slot.fate != Fate::wanted || slot.download) place(slot);
  }
  listed_ = work->end_sequence() + 1;
  pages_.push_back(std::move(work));
  std::ranges::move(lots, std::back_inserter(lots_));
  if (!lots_.empty()) idle_fetchers_.notify_all();
  if (!downloads_.empty()) parsers_.notify_all();
  advance();
}

void Conveyor::end_listing() {
  const std::scoped_lock lock(mutex_);
  listing_ended_ = true;
  writer_.notify_one();
}

Lot Conveyor::next_lot() {
  std::unique_lock lock(mutex_);
  idle_fetchers_.wait(lock, [&] { return halted_ || !lots_.empty(); });
  if (halted_) return {};
  Lot lot = std::move(lots_.front());
  lots_.pop_front();
  ++fetching_;
  return lot;
}

void Conveyor::wait_to_download(const Slot& next) {
  std::unique_lock lock(mutex_);
  const auto its_turn = [&] { return download_bytes_ <= limits_.ahead_bytes || next.sequence <= ready_; };
  held_fetchers_.wait(lock, [&] { return halted_ || its_turn(); });
  if (closed_ || !its_turn()) throw Error(ErrorKind::stopped, "the run has ended");
}

void Conveyor::downloaded(Slot& slot) {
  const std::scoped_lock lock(mutex_);
  place(slot);
  if (!slot.ready) parsers_.notify_one();
  advance();
}

void Conveyor::end_lot() {
  const std::scoped_lock lock(mutex_);
  --fetching_;
  if (halted_) writer_.notify_one();
}

bool Conveyor::may_parse() const {
  return !downloads_.empty() &&
         (prepared_bytes_ <= limits_.prepared_bytes || downloads_.begin()->first <= committed_);
}

Slot* Conveyor::next_download() {
  std::unique_lock lock(mutex_);
  parsers_.wait(lock, [&] { return closed_ || may_parse(); });
  if (closed_) return nullptr;
  ++parsing_;
  return downloads_.extract(downloads_.begin()).mapped();
}

void Conveyor::parsed(Slot& slot) {
  const std::scoped_lock lock(mutex_);
  --parsing_;
  download_bytes_ -= std::exchange(slot.memory, 0);
  if (slot.fate != Fate::wanted) place(slot);
  advance();
}

// Queues it for a parser, or marks it ready.
void Conveyor::place(Slot& slot) {
  if (slot.fate == Fate::wanted) {
    slot.memory = size_of_download(slot);
    download_bytes_ += slot.memory;
    downloads_.emplace_hint(downloads_.end(), slot.sequence, &slot);
    return;
  }
  slot.memory = slot.fate == Fate::delivered ? slot.delivery.memory() : 0;
  prepared_bytes_ += slot.memory;
  slot.ready = true;
}

void Conveyor::advance() {
  const std::size_t before = ready_pages_;
  while (ready_pages_ < pages_.size()) {
    const PageWork& work = *pages_[ready_pages_];
    if (ready_ == work.end_sequence()) {
      ++ready_pages_;
    } else if (!work.slots[static_cast<std::size_t>(ready_ - work.first_sequence)].ready) {
      break;
    }
    ++ready_;
  }
  if (before == 0 && ready_pages_ > 0) commit_by_ = std::chrono::steady_clock::now() + kCommitWithin;
  if (before != ready_pages_ || halted_ || prepared_bytes_ > limits_.ahead_bytes) writer_.notify_one();
  if (before != ready_pages_) lister_.notify_one();  // parsing has freed their downloads
  held_fetchers_.notify_all();
}

bool Conveyor::drained() const {
  if (halted_) return fetching_ == 0 && parsing_ == 0 && !may_parse();
  return listing_ended_ && ready_ == listed_;
}

bool Conveyor::pages_due() const {
  return drained() || ready_ - committed_ >= kTransactionItems || prepared_bytes_ > limits_.ahead_bytes ||
         (!has_room() && ready_ == listed_) || std::chrono::steady_clock::now() >= commit_by_;
}

Slice Conveyor::slice_of(PageWork& work) const {
  const auto first = static_cast<std::size_t>(std::max<std::int64_t>(committed_ - work.first_sequence, 0));
  const auto end = static_cast<std::size_t>(std::min(ready_, work.end_sequence()) - work.first_sequence);
  return {&work, std::span(work.slots).subspan(first, end - first), ready_ > work.end_sequence()};
}

std::vector<Slice> Conveyor::next_batch() {
  std::unique_lock lock(mutex_);
  while (ready_pages_ == 0 || !pages_due()) {
    if (ready_pages_ > 0) {
      writer_.wait_until(lock, commit_by_);
    } else if (ready_ > committed_ &&
               (prepared_bytes_ > limits_.prepared_bytes || (keep_part_ && drained()))) {
      return {slice_of(*pages_.front())};
    } else if (!drained()) {
      writer_.wait(lock);
    } else if (error_) {
      std::rethrow_exception(error_);
    } else {
      return {};
    }
  }
  std::vector<Slice> batch;
  std::int64_t items = 0;
  for (std::size_t index = 0; index < ready_pages_; ++index) {
    const Slice slice = slice_of(*pages_[index]);
    items += std::ssize(slice.slots);
    if (index > 0 && items > kTransactionItems) break;
    batch.push_back(slice);
  }
  return batch;
}

void Conveyor::committed(const std::vector<Slice>& batch) {
  std::vector<std::unique_ptr<PageWork>> done;  // freed once the lock is let go
  const std::scoped_lock lock(mutex_);
  for (const Slice& slice : batch) {
    for (const Slot& slot : slice.slots) prepared_bytes_ -= slot.memory;
    committed_ += std::ssize(slice.slots);
    if (!slice.ends_page) continue;
    ++committed_;
    --ready_pages_;
    done.push_back(std::move(pages_.front()));
    pages_.pop_front();
  }
  commit_by_ = std::max(commit_by_, std::chrono::steady_clock::now() + kCommitWithin / 2);
  lister_.notify_one();
  if (!downloads_.empty()) parsers_.notify_all();
}

void Conveyor::halt(std::exception_ptr error, bool keep_part) {
  const std::scoped_lock lock(mutex_);
  if (halted_) return;
  halted_ = true;
  error_ = std::move(error);
  keep_part_ = keep_part;
  for (auto* waiting : {&lister_, &idle_fetchers_, &held_fetchers_, &writer_}) waiting->notify_all();
}

void Conveyor::close() {
  halt({});
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  parsers_.notify_all();
}

}  // namespace dmarc::sync
