#include "dmarc/version.hpp"

namespace dmarc {

std::string_view release_version() {
  return DMARC_VERSION;
}

}  // namespace dmarc
