#pragma once

#include <string_view>

namespace dmarc {

std::string_view release_version();

}  // namespace dmarc
