#pragma once

#include <string>
#include <vector>

#include "cli/invocation.hpp"
#include "dmarc/review.hpp"

// What the commands that change what counts have in common.
namespace dmarc::cli {

Option author_option();
std::vector<Option> grounds_options();  // --reason, --by and --dry-run
Grounds grounds(const Invocation& invocation);

// "acme 2026-11 revision 1: messages 120 -> 135, passed 100 -> 115"
std::string effect_text(const SummaryEffect& effect);
void print_changes(const std::vector<StateChange>& changes);
void print_decided(const Invocation& invocation, const Decided& decided);

}  // namespace dmarc::cli
