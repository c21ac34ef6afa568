#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "dmarc/names.hpp"

// Fixed sets of words.
namespace dmarc {

template <class Words = std::initializer_list<std::string_view>>
bool is_one_of(std::string_view word, const Words& words) {
  return std::ranges::find(words, word) != words.end();
}

template <NamedEnum E>
std::vector<std::string> all_names() {
  constexpr auto kNames = names_of(E{});
  return {kNames.begin(), kNames.end()};
}

}  // namespace dmarc
