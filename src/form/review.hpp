#pragma once

#include <cstddef>
#include <limits>

#include "core/json_fwd.hpp"
#include "dmarc/review.hpp"

// These name reviewers and their reasons, so none is for a customer.
namespace dmarc::form {

Json decision(const Decision& decision);
Json decided(const Decided& decided);
Json refiled(const Refiled& refiled);
// With at most `most` changed rows and sources, the largest. The counts are of all of them.
Json conflict_review(const ConflictReview& review,
                     std::size_t most = std::numeric_limits<std::size_t>::max());

}  // namespace dmarc::form
