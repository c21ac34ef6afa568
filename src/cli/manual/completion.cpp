#include <fmt/core.h>

#include <map>

#include "cli/manual/manual.hpp"
#include "core/assets.hpp"
#include "core/text.hpp"

namespace dmarc::cli {
namespace {

using WordLists = std::map<std::string, std::vector<std::string>>;

std::string bash_table(std::string_view name, const WordLists& lists) {
  std::string text = fmt::format("declare -gA {}=(\n", name);
  for (const auto& [key, words] : lists) text += fmt::format("  ['{}']='{}'\n", key, join(words, " "));
  return text + ")\n";
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  WordLists subcommands;
  WordLists options;
  WordLists values;
  const auto add_options = [&](const std::string& path, const std::vector<Option>& declared) {
    auto& names = options[path];
    for (const Option& option : declared) {
      if (!option.name.starts_with("--")) continue;
      names.push_back(option.name);
      if (!option.value.empty()) values[path + " " + option.name] = option.choices;
    }
  };
  add_options(".", global_options());
  for (const Command& command : commands) {
    const std::string path = ". " + command.name;
    const auto space = path.rfind(' ');
    subcommands[path.substr(0, space)].push_back(path.substr(space + 1));
    add_options(path, command.options);
  }
  return bash_table("_dmarc_subcommands", subcommands) + bash_table("_dmarc_options", options) +
         bash_table("_dmarc_values", values) + std::string(asset("cli/manual/completion.sh"));
}

}  // namespace dmarc::cli
