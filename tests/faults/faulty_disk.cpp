#include "faults/faulty_disk.hpp"

#include <unistd.h>

#include <utility>

#include "core/files.hpp"

namespace dmarc::test {

// SQLite's own file is opened as usual, and then given other methods to write, truncate and sync with.
// What they need lies behind it.
struct FaultyDisk::Shim {
  sqlite3_io_methods methods;
  const sqlite3_io_methods* real;
  const char* path;  // null for a temporary file

  static inline FaultyDisk* disk = nullptr;

  static Shim& of(sqlite3_file* file) {
    return *reinterpret_cast<Shim*>(const_cast<sqlite3_io_methods*>(file->pMethods));
  }
  [[nodiscard]] std::string name() const { return path == nullptr ? "" : path; }

  static int write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
    const std::string bytes(static_cast<const char*>(data), static_cast<std::size_t>(size));
    const int result = disk->change(of(file).name(), {offset, bytes});
    return result == SQLITE_OK ? of(file).real->xWrite(file, data, size, offset) : result;
  }
  static int truncate(sqlite3_file* file, sqlite3_int64 size) {
    const int result = disk->change(of(file).name(), {size, std::nullopt});
    return result == SQLITE_OK ? of(file).real->xTruncate(file, size) : result;
  }
  static int sync(sqlite3_file* file, int /*flags*/) { return disk->sync(of(file).name()); }

  static int open(sqlite3_vfs* /*self*/, const char* path, sqlite3_file* file, int flags, int* given_flags) {
    if (path != nullptr) disk->opened(path);
    const int result = disk->real_->xOpen(disk->real_, path, file, flags, given_flags);
    if (result != SQLITE_OK) return result;
    auto* shim = new (reinterpret_cast<char*>(file) + disk->real_->szOsFile)
        Shim{*file->pMethods, file->pMethods, path};
    shim->methods.xWrite = write;
    shim->methods.xTruncate = truncate;
    shim->methods.xSync = sync;
    file->pMethods = &shim->methods;
    return result;
  }
  static int remove(sqlite3_vfs* /*self*/, const char* path, int sync_folder) {
    return disk->remove(path) ? disk->real_->xDelete(disk->real_, path, sync_folder) : SQLITE_IOERR_DELETE;
  }
};

FaultyDisk::FaultyDisk(Fault fault, std::int64_t at) : fault_(fault), at_(at) {
  Shim::disk = this;
  vfs_.zName = "faulty";
  vfs_.szOsFile += static_cast<int>(sizeof(Shim));
  vfs_.xOpen = Shim::open;
  vfs_.xDelete = Shim::remove;
  sqlite3_vfs_register(&vfs_, 1);
}

FaultyDisk::~FaultyDisk() {
  sqlite3_vfs_unregister(&vfs_);
  sqlite3_vfs_register(real_, 1);
}

int FaultyDisk::next_operation(bool needs_space) {
  ++operations_;
  if (fault_ == Fault::full) return fired() && needs_space ? SQLITE_FULL : SQLITE_OK;
  return (fault_ == Fault::once ? operations_ == at_ : fired()) ? SQLITE_IOERR : SQLITE_OK;
}

int FaultyDisk::change(const std::string& path, Change change) {
  const std::scoped_lock lock(mutex_);
  const int result = next_operation(change.bytes.has_value());
  // The write during which the power goes may arrive too.
  if (operations_ <= at_ && !path.empty()) files_[path].unsynced.push_back(std::move(change));
  return result;
}

int FaultyDisk::sync(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const int result = next_operation(false);
  syncs_.push_back(operations_);
  if (!fired() && !path.empty()) {
    File& file = files_[path];
    for (const Change& change : std::exchange(file.unsynced, {})) change.apply(file.synced);
  }
  return result;
}

// Only before its first opening: closing any descriptor of a file would drop SQLite's locks on it.
void FaultyDisk::opened(const char* path) {
  const std::scoped_lock lock(mutex_);
  if (!files_.contains(path)) files_[path].synced = access(path, F_OK) == 0 ? read_file(path) : "";
}

bool FaultyDisk::remove(const char* path) {
  const std::scoped_lock lock(mutex_);
  if (fault_ == Fault::power_cut && fired()) return false;
  files_.erase(path);
  return true;
}

void FaultyDisk::Change::apply(std::string& file) const {
  const auto start = static_cast<std::size_t>(offset);
  file.resize(bytes ? std::max(file.size(), start + bytes->size()) : start);
  if (bytes) file.replace(start, bytes->size(), *bytes);
}

void FaultyDisk::restore_power(Dice& dice) {
  const std::array odds{0, 50, 90, 100};
  for (auto& [path, file] : files_) {
    const int arrives = dice.among(odds);
    for (Change& change : file.unsynced) {
      if (!dice.chance(arrives)) continue;
      if (change.bytes && dice.chance(10)) {
        change.bytes->resize(static_cast<std::size_t>(dice.below(std::ssize(*change.bytes))));
      }
      change.apply(file.synced);
    }
    write_file(path, file.synced);
    unlink((path + "-shm").c_str());
  }
}

}  // namespace dmarc::test
