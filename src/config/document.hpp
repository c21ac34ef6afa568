#pragma once

#include <map>
#include <string>
#include <vector>

#include "dmarc/config.hpp"

// A configuration file as tables of keys, whatever they mean. The only code that knows TOML.
namespace dmarc::config {

struct Key {
  Settings::Value value;
  std::string place;
};

struct Section {
  std::string kind;    // "providers" in [providers.vendor]; empty for the keys at the top of the file
  std::string name;    // "vendor"
  std::string place;   // "dmarc-collector.toml:12: [providers.vendor]"
  std::string folder;  // where its relative paths start
  std::map<std::string, Key, std::less<>> keys;

  [[nodiscard]] Settings settings() const;
  // Moves these keys out, into settings of their own.
  Settings take(const std::vector<std::string_view>& names);
};

// The keys at the top come first.
std::vector<Section> read_document(const std::string& path);

}  // namespace dmarc::config
