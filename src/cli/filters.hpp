#pragma once

#include "cli/invocation.hpp"
#include "dmarc/conflicts.hpp"
#include "dmarc/reports.hpp"
#include "dmarc/summaries.hpp"

// Options that several commands share, each set with the function that reads it.
namespace dmarc::cli {

std::vector<Option> report_filter_options();
ReportFilter report_filter(Invocation& invocation);

// From --tenant, --period (which is required) and --domain.
SummaryKey summary_key(Invocation& invocation);
Period summary_period(const Invocation& invocation);

std::vector<Option> conflict_filter_options();
ConflictFilter conflict_filter(Invocation& invocation);

std::vector<Option> paging_options();
Paging paging(const Invocation& invocation);

// Whether any of the options was given.
bool any_given(const Invocation& invocation, const std::vector<Option>& options);

}  // namespace dmarc::cli
