#include "providers/keys.hpp"

#include <fmt/core.h>

#include <utility>

namespace dmarc::providers {

void require(const Settings& settings, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (!settings.has(key)) settings.fail(key, "is missing", fmt::format("Add a line {} = \"...\".", key));
    if (settings.written(key) == "") settings.fail(key, "is empty", "Fill it in.");
  }
}

std::size_t page_size(const Settings& settings, std::size_t most) {
  const std::int64_t size = settings.number_or("page_size", static_cast<std::int64_t>(most));
  if (size < 1 || std::cmp_greater(size, most)) {
    settings.fail("page_size", "is out of range", fmt::format("Write a number from 1 to {}.", most));
  }
  return static_cast<std::size_t>(size);
}

}  // namespace dmarc::providers
