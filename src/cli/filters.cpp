#include "cli/filters.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "dmarc/error.hpp"

namespace dmarc::cli {
namespace {

std::vector<Option> owner_options() {
  return {{"--tenant", "T", "Only this tenant's"},
          {"--domain", "D", "Only this policy domain's"},
          {"--reporter", "R", "Only from this org_name, email or email domain"}};
}

}  // namespace

std::vector<Option> report_filter_options() {
  return owner_options() +
         std::vector<Option>{
             {"--period", "P",
              "Only these UTC days: 2026-11, 2026-11-05, 2026-11-01..2026-11-07, last-month"},
             {.name = "--state",
              .value = "STATE",
              .help = "Only in this state",
              .choices = all_names<State>()},
             {"--provider", "P", "Only from this provider"},
             {"--report-id", "ID", "Only with this report ID"},
             {"--search", "TEXT", "Only with this in the reporter or domain, or as the report ID"},
             {"--source", "ADDRESS", "Only with a record from this address or network"},
             {"--mail-sender", "ADDRESS", "Only those mailed from this address or domain"},
             {"--mail-dmarc", "RESULT", "Only those whose mail had this DMARC result: pass, fail, none"},
             {"--revision", "N",
              "Only those behind this revision of the summary that --tenant, --period and --domain name"}};
}

ReportFilter report_filter(Invocation& invocation) {
  ReportFilter filter{.tenant = invocation.tenant_filter(),
                      .domain = invocation.text("--domain"),
                      .period = invocation.period(),
                      .state = invocation.choice<State>("--state"),
                      .provider = invocation.text("--provider"),
                      .reporter = invocation.text("--reporter"),
                      .report_id = invocation.text("--report-id"),
                      .search = invocation.text("--search"),
                      .source = invocation.text("--source"),
                      .mail_sender = invocation.text("--mail-sender"),
                      .mail_dmarc = invocation.text("--mail-dmarc")};
  if (const auto revision = invocation.number("--revision")) {
    filter.ids = summary_versions(invocation.ledger(), summary_key(invocation), *revision);
    filter.tenant.clear();  // a version may have been refiled since
    filter.period.reset();
  }
  return filter;
}

SummaryKey summary_key(Invocation& invocation) {
  return {resolve_tenant(invocation.ledger(), invocation.text("--tenant")), summary_period(invocation),
          invocation.text("--domain")};
}

Period summary_period(const Invocation& invocation) {
  const auto period = invocation.period();
  if (!period) {
    throw Error(ErrorKind::usage, "--period is required, to say which summary is meant",
                "Give one such as 2026-11 or last-month. `summary list` shows those that were issued.");
  }
  return *period;
}

std::vector<Option> conflict_filter_options() {
  return owner_options() + std::vector<Option>{{.name = "--class",
                                                .value = "CLASS",
                                                .help = "Only of this class",
                                                .choices = all_names<ConflictClass>()},
                                               {"--all", "", "Decided conflicts too"}};
}

ConflictFilter conflict_filter(Invocation& invocation) {
  return {.open_only = !invocation.has("--all"),
          .kind = invocation.choice<ConflictClass>("--class"),
          .tenant = invocation.tenant_filter(),
          .domain = invocation.text("--domain"),
          .reporter = invocation.text("--reporter")};
}

std::vector<Option> paging_options() {
  return {{"--limit", "N", "At most this many"},
          {"--after", "ID", "Start after this id"},
          {"--newest-first", "", "Start with the last stored"}};
}

Paging paging(const Invocation& invocation) {
  return {invocation.number("--after"), invocation.number("--limit"), invocation.has("--newest-first")};
}

bool any_given(const Invocation& invocation, const std::vector<Option>& options) {
  // An empty value, as from a script's unset variable, filters nothing and must not select everything.
  return std::ranges::any_of(
      options, [&](const Option& option) { return !trim(invocation.text(option.name)).empty(); });
}

}  // namespace dmarc::cli
