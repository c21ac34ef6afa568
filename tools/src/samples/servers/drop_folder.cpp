#include "samples/servers/drop_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "core/files.hpp"

namespace dmarc::samples {

void write_dated_file(const std::string& path, std::string_view bytes, Time modified) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  const std::array<timespec, 2> times{{{.tv_sec = to_epoch(modified)}, {.tv_sec = to_epoch(modified)}}};
  if (!file || write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      fchmod(file.get(), 0644) != 0 || futimens(file.get(), times.data()) != 0) {
    throw file_error("write", path);
  }
}

std::string DropFolder::add(std::string_view bytes, Time arrived_at) {
  std::string path = fmt::format("{}/report-{:07}", folder_, ++files_);
  write_dated_file(path, bytes, arrived_at);
  return path;
}

void DropFolder::remove(const std::string& handle) {
  if (unlink(handle.c_str()) != 0) throw file_error("remove", handle);
}

std::string DropFolder::toml() const {
  return fmt::format("type = \"folder\"\npath = \"{}\"\n", folder_);
}

}  // namespace dmarc::samples
