#pragma once

#include <sqlite3.h>

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "support/trials.hpp"

namespace dmarc::test {

enum class Fault {
  once,       // one write or sync fails
  lasting,    // and all after it
  full,       // every write from then on finds no space
  power_cut,  // nothing reaches the disk any more, and what was not synced may be lost or torn
};
constexpr auto names_of(Fault) {
  return std::array{"once", "lasting", "full", "power-cut"};
}

// SQLite's default VFS for as long as it lives. Every connection must be closed before it is made and ended.
class FaultyDisk {
 public:
  // The fault comes with the `at`th write, truncation or sync, counted from 1.
  FaultyDisk(Fault fault, std::int64_t at);
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk();

  [[nodiscard]] std::int64_t operations() const { return operations_; }
  [[nodiscard]] bool fired() const { return operations_ >= at_; }
  [[nodiscard]] const std::vector<std::int64_t>& syncs() const { return syncs_; }  // by their numbers

  // Rewrites the files as a disk might hold them after the power cut.
  void restore_power(Dice& dice);

 private:
  struct Shim;
  struct Change {
    std::int64_t offset = 0;
    std::optional<std::string> bytes;  // nothing: the file was cut off at the offset

    void apply(std::string& file) const;
  };
  struct File {
    std::string synced;
    std::vector<Change> unsynced;
  };

  int next_operation(bool needs_space);
  int change(const std::string& path, Change change);
  int sync(const std::string& path);
  void opened(const char* path);
  bool remove(const char* path);

  Fault fault_;
  std::int64_t at_;
  sqlite3_vfs* real_ = sqlite3_vfs_find(nullptr);
  sqlite3_vfs vfs_ = *real_;
  std::mutex mutex_;
  std::int64_t operations_ = 0;
  std::vector<std::int64_t> syncs_;
  std::map<std::string, File> files_;
};

}  // namespace dmarc::test
