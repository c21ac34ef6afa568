#include "config/document.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "core/files.hpp"
#include "core/glib.hpp"
#include "core/words.hpp"

namespace dmarc::config {
namespace {

constexpr std::array<std::string_view, 4> kNamedKinds{"tenants", "providers", "senders", "notify"};
constexpr std::array<std::string_view, 5> kSingleKinds{"limits", "operator", "lookup", "smtp", "web"};

[[noreturn]] void fail(const std::string& place, std::string_view key, std::string_view cause,
                       std::string remedy) {
  throw Error(ErrorKind::config, fmt::format("{}: `{}` {}", place, key, cause), std::move(remedy));
}

std::string element_text(const toml::node& node, const std::string& place, std::string_view key) {
  if (const auto* text = node.as_string()) return text->get();
  fail(place, key, "holds something other than strings", "Put each value in quotes.");
}

Settings::Value value_of(const toml::node& node, const std::string& place, std::string_view key) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* array = node.as_array()) {
    Settings::List list;
    for (const toml::node& element : *array) list.push_back(element_text(element, place, key));
    return list;
  }
  if (const auto* table = node.as_table()) {
    Settings::Table values;
    for (const auto& [name, element] : *table) {
      values[std::string(name.str())] = element_text(element, place, key);
    }
    return values;
  }
  std::ostringstream date;
  if (node.is_date()) {
    date << node.as_date()->get();
  } else if (node.is_date_time()) {
    date << node.as_date_time()->get();
  } else {
    fail(place, key, "has a type that no key takes", "Write a whole number, or a string in quotes.");
  }
  return date.str();
}

class Reader {
 public:
  explicit Reader(const std::string& path)
      : path_(path), folder_(take_string(g_path_get_dirname(path.c_str()))) {}

  std::vector<Section> read(const toml::table& root) && {
    sections_.push_back({.place = path_, .folder = folder_});
    for (const auto& [key, node] : root) {
      if (is_one_of(key.str(), kSingleKinds)) {
        add_section(key, node, key.str(), {});
      } else if (is_one_of(key.str(), kNamedKinds)) {
        for (const auto& [name, entry] : table_at(key, node, fmt::format("[{}.NAME]", key.str()))) {
          add_section(name, entry, key.str(), name.str());
        }
      } else if (node.is_table()) {
        fail(line_of(key), key.str(), "is an unknown key",
             "The tables are tenants, providers, senders, notify, limits, operator, lookup, smtp and web.");
      } else {
        sections_.front().keys[std::string(key.str())] = {value_of(node, line_of(key), key.str()),
                                                          line_of(key)};
      }
    }
    return std::move(sections_);
  }

 private:
  [[nodiscard]] std::string line_of(const toml::key& key) const {
    return fmt::format("{}:{}", path_, key.source().begin.line);
  }

  [[nodiscard]] const toml::table& table_at(const toml::key& key, const toml::node& node,
                                            std::string_view heading) const {
    if (const auto* table = node.as_table()) return *table;
    fail(line_of(key), key.str(), "is not a table", fmt::format("Put its keys under a line {}.", heading));
  }

  void add_section(const toml::key& key, const toml::node& node, std::string_view kind,
                   std::string_view name) {
    const bool named = is_one_of(kind, kNamedKinds);
    const std::string heading = named ? fmt::format("[{}.{}]", kind, name) : fmt::format("[{}]", kind);
    Section section{
        std::string(kind), std::string(name), fmt::format("{}: {}", line_of(key), heading), folder_, {}};
    for (const auto& [inner, value] : table_at(key, node, named ? fmt::format("[{}.NAME]", kind) : heading)) {
      const std::string place = fmt::format("{}: {}", line_of(inner), heading);
      section.keys[std::string(inner.str())] = {value_of(value, place, inner.str()), place};
    }
    sections_.push_back(std::move(section));
  }

  std::string path_;
  std::string folder_;
  std::vector<Section> sections_;
};

}  // namespace

Settings Section::settings() const {
  Settings settings(place, folder);
  for (const auto& [key, entry] : keys) settings.set(key, entry.value, entry.place);
  return settings;
}

Settings Section::take(const std::vector<std::string_view>& names) {
  Settings taken(place, folder);
  for (const std::string_view key : names) {
    const auto entry = keys.find(key);
    if (entry == keys.end()) continue;
    taken.set(entry->first, std::move(entry->second.value), std::move(entry->second.place));
    keys.erase(entry);
  }
  return taken;
}

std::vector<Section> read_document(const std::string& path) {
  std::string text;
  try {
    text = read_file(path);
  } catch (const Error& error) {
    throw Error(ErrorKind::config, fmt::format("the configuration cannot be read: {}", error.what()),
                "Check the path and its permissions.");
  }
  try {
    return Reader(path).read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Error(ErrorKind::config,
                fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()),
                "The file must be TOML, saved as UTF-8, with its strings in quotes.");
  }
}

}  // namespace dmarc::config
