#include "core/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "core/glib.hpp"

namespace dmarc {
namespace {

constexpr const char* kCheckPath = "Check the path, its permissions and the free space.";

Error take_error(GError* raw) {
  const Handle<GError, g_error_free> error{raw};
  return {error->code == G_FILE_ERROR_NOENT ? ErrorKind::not_found : ErrorKind::storage, error->message,
          kCheckPath};
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Error file_error(std::string_view verb, std::string_view path) {
  const int code = errno;
  return {code == ENOENT ? ErrorKind::not_found : ErrorKind::storage,
          fmt::format("cannot {} {}: {}", verb, path, g_strerror(code)), kCheckPath};
}

std::string read_file(const std::string& path) {
  gchar* raw = nullptr;
  gsize size = 0;
  GError* error = nullptr;
  if (g_file_get_contents(path.c_str(), &raw, &size, &error) == 0) throw take_error(error);
  const Handle<gchar, g_free> bytes{raw};
  return {bytes.get(), size};
}

void write_file(const std::string& path, std::string_view bytes) {
  GError* error = nullptr;
  if (g_file_set_contents_full(path.c_str(), bytes.empty() ? "" : bytes.data(),
                               static_cast<gssize>(bytes.size()), G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                               &error) == 0) {
    throw take_error(error);
  }
}

}  // namespace dmarc
