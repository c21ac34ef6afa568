#pragma once

#include "core/json_fwd.hpp"
#include "dmarc/summaries.hpp"

namespace dmarc::form {

// A customer gets no `trace`: it names reviewers and their reasons.
enum class Audience { staff, customer };

// The document's fields, with `live`, `stale`, `sha256` and `trace`.
Json summary(const Summary& summary, Audience audience = Audience::staff);
Json summary_diff(const SummaryDiff& diff, Audience audience = Audience::staff);
// The summary with `result`; or, where it was refused, `tenant`, `domain`, `period`, `result` and `obstacle`.
Json issue(const Issue& issue);
Json issued_summary(const IssuedSummary& summary);

}  // namespace dmarc::form
