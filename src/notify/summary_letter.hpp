#pragma once

#include <optional>

#include "dmarc/summaries.hpp"
#include "notify/letter.hpp"

namespace dmarc::notifying {

// A revision's page with a covering note. `earlier` is the revision that the reader has, or else the one
// before. Only what the revisions froze is used, so nothing of reviewers can be in it.
Letter summary_letter(const Summary& summary, const std::optional<Summary>& earlier);

}  // namespace dmarc::notifying
