#pragma once

#include "ledger/sync/sources.hpp"
#include "sync/link.hpp"

// The rules of page tokens, checkpoints and reconciliation.
namespace dmarc::sync {

// Whether the source's unfinished listing is still the one to make.
bool can_resume(const ledger::Source& source, const ProviderConfig& config, bool full);
RunKind next_listing_kind(const ledger::Source& source, const ProviderConfig& config, bool full);
ledger::Listing new_listing(Ledger& ledger, const Link& link, const ledger::Source& source, RunKind kind);
// The pass that reads on from where the source's listing stands.
Pass listing_pass(const Link& link, const ledger::Source& source);

// Moves the source's listing past a page whose items are stored. After its last page, moves the checkpoint
// and marks what is gone; or leaves the listing open for a second pass.
void advance_listing(ledger::Write& write, const Link& link, ledger::Source& source, const Slice& slice,
                     RunPage& entry);

}  // namespace dmarc::sync
