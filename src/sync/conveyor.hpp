#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <mutex>

#include "sync/memory.hpp"
#include "sync/work.hpp"

namespace dmarc::sync {

// Holds the pages between listing and commit, and tells each thread what to do next. It bounds the work done
// ahead, but the first item that is not ready may always go on, so nothing waits for ever.
class Conveyor {
 public:
  // In `lockstep`, a page is listed only once the one before it is committed.
  Conveyor(QueueLimits limits, bool lockstep) : limits_(limits), lockstep_(lockstep) {}

  // For the lister. Waits for room, then gives the first sequence number not committed; nothing if halted.
  std::optional<std::int64_t> wait_to_list();
  void add(std::unique_ptr<PageWork> work, std::vector<Lot> lots);
  void end_listing();

  // For fetchers. An empty lot means that there are no more.
  Lot next_lot();
  void wait_to_download(const Slot& next);  // throws `stopped` if its turn will never come
  void downloaded(Slot& slot);
  void end_lot();

  // For parsers. Null at the end.
  Slot* next_download();
  void parsed(Slot& slot);

  // For the writer: one transaction's worth, or nothing at the end. Throws what halted it.
  std::vector<Slice> next_batch();
  void committed(const std::vector<Slice>& batch);

  // Begins no more requests. What is ready is still committed: whole pages, or with `keep_part` all of it.
  void halt(std::exception_ptr error, bool keep_part = false);
  void close();  // the writer has left

 private:
  void place(Slot& slot);
  void advance();
  [[nodiscard]] bool has_room() const;
  [[nodiscard]] bool may_parse() const;
  [[nodiscard]] bool drained() const;
  [[nodiscard]] bool pages_due() const;
  [[nodiscard]] Slice slice_of(PageWork& work) const;

  QueueLimits limits_;
  bool lockstep_;

  std::mutex mutex_;
  std::condition_variable lister_;
  std::condition_variable idle_fetchers_;
  std::condition_variable held_fetchers_;
  std::condition_variable parsers_;
  std::condition_variable writer_;

  std::deque<std::unique_ptr<PageWork>> pages_;
  std::deque<Lot> lots_;
  std::map<std::int64_t, Slot*> downloads_;
  // Sequence numbers: all before them are committed, ready and listed.
  std::int64_t committed_ = 0;
  std::int64_t ready_ = 0;
  std::int64_t listed_ = 0;
  std::size_t ready_pages_ = 0;
  std::chrono::steady_clock::time_point commit_by_;
  std::int64_t download_bytes_ = 0;
  std::int64_t prepared_bytes_ = 0;
  int fetching_ = 0;
  int parsing_ = 0;

  bool listing_ended_ = false;
  bool halted_ = false;
  bool keep_part_ = false;
  bool closed_ = false;
  std::exception_ptr error_;
};

}  // namespace dmarc::sync
