#include "core/assets.hpp"

#include "dmarc/error.hpp"

namespace dmarc {

std::string_view asset(std::string_view name) {
  for (const Asset& candidate : all_assets()) {
    if (candidate.name == name) return candidate.bytes;
  }
  throw Error(ErrorKind::not_found, "no built-in file is named " + std::string(name));
}

}  // namespace dmarc
