#include "sql/sqlite/file_lock.hpp"

#include <fcntl.h>

#include <cerrno>

#include "core/files.hpp"

namespace dmarc::sql {
namespace {

struct FileLock : Lock {
  Descriptor file;
};

// These locks belong to the open file, not the process, so two threads exclude each other too.
std::unique_ptr<Lock> lock(const std::string& path, std::string_view name, int command) {
  auto held = std::make_unique<FileLock>();
  held->file = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!held->file) throw file_error("open", path);
  struct flock range = {};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(static_cast<std::uint64_t>(Sha256::of(name).prefix()) >> 2U);
  range.l_len = 1;
  while (fcntl(held->file.get(), command, &range) != 0) {
    if (errno == EAGAIN || errno == EACCES) return nullptr;
    if (errno != EINTR) throw file_error("lock", path);
  }
  return held;
}

}  // namespace

std::unique_ptr<Lock> try_file_lock(const std::string& path, std::string_view name) {
  return lock(path, name, F_OFD_SETLK);
}

std::unique_ptr<Lock> wait_for_file_lock(const std::string& path, std::string_view name) {
  return lock(path, name, F_OFD_SETLKW);
}

}  // namespace dmarc::sql
