#pragma once

#include <initializer_list>
#include <string_view>

#include "dmarc/config.hpp"

// Readers for the keys that several types of provider have. Each throws a config error.
namespace dmarc::providers {

// Each key, or its `_file` form, is there and not empty.
void require(const Settings& settings, std::initializer_list<std::string_view> keys);

// `page_size`, which is also `most` by default.
std::size_t page_size(const Settings& settings, std::size_t most);

}  // namespace dmarc::providers
