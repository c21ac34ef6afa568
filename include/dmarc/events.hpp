#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dmarc/conflicts.hpp"
#include "dmarc/event_kind.hpp"

// The ledger's log of what happened. An event is written in the transaction of its change, and ids rise in
// the order of committing, so a reader who goes on after the last id that it saw misses nothing.
namespace dmarc {

struct EventConflict {
  ConflictId id;
  ConflictClass kind = ConflictClass::changed;
  VersionId against;
};

struct Event {
  EventId id;       // the cursor
  std::string uid;  // also differs from every other ledger's
  Time at;
  EventKind kind = EventKind::version_counted;
  std::string tenant;  // empty where it concerns none in particular
  std::string detail;  // a JSON object, or empty
  // What it speaks of, unless that has been erased. A conflict comes with its new version.
  std::optional<Version> version;  // its tenant is the event's; its state is today's
  std::optional<EventConflict> conflict;
  std::optional<SummaryId> summary;
};

// Empty fields match everything. With a tenant, events that have none are left out.
struct EventFilter {
  std::string tenant;
  std::vector<EventKind> kinds;
};

// Paging::after is the cursor. The result is held whole, so give a limit.
std::vector<Event> list_events(Ledger& ledger, const EventFilter& filter, const Paging& paging);

// The cursor after which only future events come.
EventId last_event(Ledger& ledger);

// One sentence for people. It may hold a reporter's text.
std::string describe(const Event& event);

}  // namespace dmarc
