#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "config/unset_variable.hpp"
#include "core/files.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "dmarc/config.hpp"
#include "dmarc/error.hpp"

namespace dmarc {
namespace {

std::string file_key(std::string_view key) {
  return std::string(key) + "_file";
}

}  // namespace

Settings::Settings(std::string place, std::string folder)
    : place_(std::move(place)), folder_(std::move(folder)) {}

void Settings::set(const std::string& key, Value value, std::string place) {
  entries_[key] = {std::move(value), place.empty() ? place_ : std::move(place)};
}

void Settings::fail(std::string_view key, std::string_view cause, std::string remedy) const {
  const auto entry = entries_.find(key);
  throw Error(ErrorKind::config,
              fmt::format("{}: `{}` {}", entry == entries_.end() ? place_ : entry->second.place, key, cause),
              std::move(remedy));
}

template <class T>
const T* Settings::find(std::string_view key, std::string_view expected) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return nullptr;
  const T* value = std::get_if<T>(&entry->second.value);
  if (value == nullptr) fail(key, "has the wrong type", fmt::format("Write {}.", expected));
  return value;
}

std::string Settings::expand(std::string_view key, std::string_view text, bool mask) const {
  std::string expanded;
  for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const auto end = text.find('}', start);
    if (end == std::string_view::npos) fail(key, "has a `${` without its `}`", "Write ${NAME}.");
    const std::string name(text.substr(start + 2, end - start - 2));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) {
      throw UnsetVariable(ErrorKind::config,
                          fmt::format("{}: `{}` needs the environment variable {}, which is not set",
                                      entries_.find(key)->second.place, key, name),
                          fmt::format("Set {} where dmarc-collector runs.", name));
    }
    if (mask) remember_secret(value);
    expanded.append(text.substr(0, start)).append(value);
    text.remove_prefix(end + 1);
  }
  return expanded.append(text);
}

bool Settings::has(std::string_view key) const {
  return entries_.contains(key) || entries_.contains(file_key(key));
}

std::optional<std::string> Settings::written(std::string_view key) const {
  const auto* value = find<std::string>(key, "a string in quotes");
  return value == nullptr ? std::nullopt : std::optional(*value);
}

std::string Settings::text(std::string_view key) const {
  if (!entries_.contains(key)) fail(key, "is missing", fmt::format("Add a line {} = \"...\".", key));
  return text_or(key, {});
}

std::string Settings::text_or(std::string_view key, std::string_view fallback) const {
  const auto value = written(key);
  return value ? expand(key, *value, false) : std::string(fallback);
}

std::string Settings::secret(std::string_view key) const {
  std::string value;
  if (const std::string file = path(file_key(key)); file.empty()) {
    value = text(key);
  } else {
    try {
      value = read_file(file);
    } catch (const Error& error) {
      fail(file_key(key), fmt::format("cannot be read: {}", error.what()), error.remedy());
    }
    // Editors add these; they are no part of the secret.
    if (value.starts_with("\xEF\xBB\xBF")) value.erase(0, 3);
    value.erase(value.find_last_not_of("\r\n") + 1);
  }
  remember_secret(value);
  return value;
}

std::string Settings::path(std::string_view key) const {
  const std::string value = text_or(key, {});
  if (value.empty()) return {};
  return std::filesystem::absolute(std::filesystem::path(folder_) / value).lexically_normal();
}

std::int64_t Settings::number_or(std::string_view key, std::int64_t fallback) const {
  const auto* value = find<std::int64_t>(key, "a whole number without quotes");
  return value == nullptr ? fallback : *value;
}

bool Settings::flag_or(std::string_view key, bool fallback) const {
  const auto* value = find<bool>(key, "true or false, without quotes");
  return value == nullptr ? fallback : *value;
}

Duration Settings::duration_or(std::string_view key, Duration fallback) const {
  constexpr const char* kExample = R"(a number with its unit, such as "90s", "5m", "4h" or "7d")";
  const auto* value = find<std::string>(key, kExample);
  if (value == nullptr) return fallback;
  const auto duration = parse_duration(expand(key, *value, false));
  if (!duration) fail(key, "is not a duration", fmt::format("Write {}.", kExample));
  return *duration;
}

Settings::List Settings::list(std::string_view key) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return {};
  if (std::holds_alternative<std::string>(entry->second.value)) return {text(key)};
  List values = *find<List>(key, R"(a list of strings, such as ["a", "b"])");
  for (std::string& value : values) value = expand(key, value, false);
  return values;
}

Settings::Table Settings::table(std::string_view key) const {
  const auto* found = find<Table>(key, R"(a table of strings, such as { Name = "value" })");
  Table values = found == nullptr ? Table() : *found;
  for (auto& [name, value] : values) value = expand(key, value, true);
  return values;
}

void Settings::allow_only(const std::vector<std::string_view>& known) const {
  for (const auto& [key, entry] : entries_) {
    if (std::ranges::find(known, key) != known.end()) continue;
    fail(key, "is an unknown key",
         fmt::format("Remove it, or use one of: {}.", join({known.begin(), known.end()}, ", ")));
  }
}

}  // namespace dmarc
