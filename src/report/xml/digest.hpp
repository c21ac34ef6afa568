#pragma once

#include <span>

#include "dmarc/report.hpp"
#include "dmarc/sha256.hpp"

// Digests of meaning. They are stored, so any change here must raise kParserVersion.
namespace dmarc::report {

// The same whatever the order of its lists.
Sha256 evaluation_digest(const Evaluation& evaluation);

// `evaluations` has the digest of each of the report's. Repairs and the format's version say nothing about
// mail, and are left out.
Sha256 content_digest(const Report& report, std::span<const Sha256> evaluations);

}  // namespace dmarc::report
