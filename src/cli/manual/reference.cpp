#include <fmt/core.h>

#include <array>

#include "cli/manual/manual.hpp"
#include "core/text.hpp"
#include "dmarc/version.hpp"

namespace dmarc::cli {
namespace {

constexpr std::string_view kOutput =
    "Results go to standard output, as tables or as one JSON value; logs and progress go to standard error. "
    "Times are RFC 3339 in UTC. A command that only reads never creates a database.";

constexpr std::array<std::pair<Exit, std::string_view>, 5> kStatuses{{
    {Exit::done, "Done"},
    {Exit::failed, "Failed or refused, such as a denial, a bad listing or damage found; outranks 75"},
    {Exit::usage, "Wrong usage or configuration"},
    {Exit::quarantined, "An import finished, but quarantined something"},
    {Exit::try_later, "A provider or the database is unavailable for now"},
}};

bool is_named(const Option& option) {
  return option.name.starts_with("--");
}

std::string spelling(const Option& option) {
  return option.name + (option.value.empty() ? "" : " " + option.value) + (option.many ? "..." : "");
}

std::string meaning(const Option& option) {
  return option.choices.empty() ? option.help
                                : fmt::format("{} ({})", option.help, join(option.choices, ", "));
}

std::string synopsis(const Command& command) {
  std::string text = command.name;
  for (const Option& option : command.options) {
    if (option.required) {
      text += " " + spelling(option);
    } else if (!is_named(option)) {
      text += " [" + spelling(option) + "]";
    }
  }
  return text;
}

std::string escape(std::string_view text, std::string_view special, std::string_view before) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += before;
    escaped += letter;
  }
  return escaped;
}

std::string markdown_table(const std::vector<Option>& options) {
  if (options.empty()) return {};
  std::string text = "\n| option | meaning |\n|---|---|\n";
  for (const Option& option : options) {
    text += fmt::format("| `{}` | {} |\n", escape(spelling(option), "|", "\\"),
                        escape(meaning(option), "|", "\\"));
  }
  return text;
}

// \& keeps a line that starts with a dot or a quote from being read as a request.
std::string roff(std::string_view text) {
  return "\\&" + escape(text, "-\\", "\\");
}

std::string roff_list(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(spelling(option)), roff(meaning(option)));
  }
  return text;
}

}  // namespace

std::string markdown_manual(const std::vector<Command>& commands) {
  std::string text = fmt::format(
      "# Commands\n\n<!-- Made by `dmarc-collector manual`. -->\n\n{}\n\n"
      "These options go before or after any command.\n{}\n| exit status | meaning |\n|---|---|\n",
      kOutput, markdown_table(global_options()));
  for (const auto& [status, what] : kStatuses)
    text += fmt::format("| {} | {} |\n", static_cast<int>(status), what);
  for (const Command& command : commands) {
    const bool in_group = command.name.find(' ') != std::string::npos;
    text += fmt::format("\n{} {}\n\n{}.\n{}", in_group ? "###" : "##", synopsis(command), command.summary,
                        markdown_table(command.options));
  }
  return text;
}

std::string man_page(const std::vector<Command>& commands) {
  std::string text = fmt::format(
      ".TH DMARC-COLLECTOR 1 \"\" \"dmarc-collector {}\"\n"
      ".SH NAME\ndmarc-collector \\- collect DMARC aggregate reports into a ledger\n"
      ".SH SYNOPSIS\n.B dmarc-collector\n[options] COMMAND\n.SH DESCRIPTION\n{}\n"
      ".SH OPTIONS\n{}.SH COMMANDS\n",
      release_version(), roff(kOutput), roff_list(global_options()));
  for (const Command& command : commands) {
    if (!command.run) continue;
    text += fmt::format(".SS {}\n{}.\n{}", roff(synopsis(command)), roff(command.summary),
                        roff_list(command.options));
  }
  text += ".SH EXIT STATUS\n";
  for (const auto& [status, what] : kStatuses) {
    text += fmt::format(".TP\n.B {}\n{}\n", static_cast<int>(status), roff(what));
  }
  return text + ".SH SEE ALSO\nThe manual in /usr/share/doc/dmarc\\-collector/.\n";
}

}  // namespace dmarc::cli
