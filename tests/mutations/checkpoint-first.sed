# src/sync/collector.cpp
# The token and checkpoint are committed before the page that they cover.
/^void Collector::commit(/a\
  if (listing_) {\
    ledger::Write early(ledger_, &claim_);\
    ledger::Source ahead = source_;\
    RunPage unlogged;\
    for (const Slice& slice : batch) advance_listing(early, link_, ahead, slice, unlogged);\
    ledger::store_source(early, ahead);\
    early.commit();\
  }
