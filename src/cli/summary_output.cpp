#include "cli/summary_output.hpp"

#include <fmt/core.h>

#include "cli/output.hpp"
#include "core/files.hpp"
#include "core/glib.hpp"
#include "render/summary.hpp"

namespace dmarc::cli {
namespace {

using Format = SummaryOutput::Format;

std::string rendered(const Summary& summary, Format format) {
  switch (format) {
    case Format::json:
      return summary.document;  // exactly, so that the file has the revision's SHA-256
    case Format::csv:
      return render::summary_csv(summary);
    case Format::html:
      return render::summary_html(summary);
    default:
      return render::summary_text(summary);
  }
}

}  // namespace

std::vector<Option> SummaryOutput::options() {
  return {{.name = "--format",
           .value = "FORMAT",
           .help = "By default text, or html with --out",
           .choices = all_names<Format>()},
          {"--out", "DIR", "Write a file for each summary into this folder"}};
}

SummaryOutput::SummaryOutput(const Invocation& invocation, bool several)
    : format_(invocation.choice<Format>("--format")),
      folder_(invocation.text("--out")),
      json_(invocation.json() || (format_ == Format::json && folder_.empty())) {
  if (folder_.empty() && json_ && format_.value_or(Format::json) != Format::json) {
    throw Error(ErrorKind::usage, "--json and --format ask for different things",
                "Leave one out, or add --out to get the files as well.");
  }
  if (folder_.empty() && several && format_ == Format::html) {
    throw Error(ErrorKind::usage, "an HTML file holds one summary", "Add --out DIR to get a file for each.");
  }
  if (!folder_.empty() && g_mkdir_with_parents(folder_.c_str(), 0700) != 0)
    throw file_error("create", folder_);
}

std::string SummaryOutput::save(const Summary& summary) const {
  if (folder_.empty()) return {};
  const Format format = format_.value_or(Format::html);
  std::string path =
      fmt::format("{}{}{}.{}", folder_, folder_.ends_with('/') ? "" : "/", render::summary_file_stem(summary),
                  format == Format::text ? "txt" : name_of(format));
  write_file(path, rendered(summary, format));
  return path;
}

void SummaryOutput::print(const Summary& summary) {
  std::string text = rendered(summary, format_.value_or(Format::text));
  if (std::exchange(printed_, true)) {
    // Several make one CSV table, under one heading.
    text = format_ == Format::csv ? text.substr(text.find('\n') + 1) : "\n" + text;
  }
  print_bytes(text);
}

}  // namespace dmarc::cli
