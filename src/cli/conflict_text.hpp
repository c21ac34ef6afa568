#pragma once

#include "dmarc/review.hpp"

namespace dmarc::cli {

// On about one screen: a long difference is summed up, largest first.
void print_review(const ConflictReview& review);

}  // namespace dmarc::cli
