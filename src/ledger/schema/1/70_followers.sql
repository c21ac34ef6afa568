-- How far each reader that works behind collection has come: see ledger/events/cursors.hpp.
CREATE TABLE cursors (
  name TEXT PRIMARY KEY,
  last_id INTEGER NOT NULL
) WITHOUT ROWID;

-- Each [notify.NAME].
CREATE TABLE channels (
  name TEXT PRIMARY KEY,
  sent_until INTEGER NOT NULL,  -- an event
  sending_until INTEGER,        -- the last event of a message that may have gone out; a retry repeats it
  failures INTEGER NOT NULL,
  retry_at INTEGER
) WITHOUT ROWID;

-- Who has been mailed which revision.
CREATE TABLE summary_mails (
  summary_id INTEGER NOT NULL,
  contact TEXT NOT NULL,
  revision INTEGER NOT NULL,
  tenant TEXT NOT NULL,
  sent_at INTEGER NOT NULL,
  PRIMARY KEY (summary_id, contact, revision)
) WITHOUT ROWID;

-- What is known to hold for a domain, so that a change is announced once: see ledger/domains/signal.hpp.
CREATE TABLE signals (
  tenant TEXT NOT NULL,
  domain TEXT NOT NULL,
  name TEXT NOT NULL,  -- a tag of the policy, or "sender NAME"
  value TEXT NOT NULL,
  day INTEGER NOT NULL,
  PRIMARY KEY (tenant, domain, name)
) WITHOUT ROWID;

-- A cache of reverse DNS.
CREATE TABLE hosts (
  id INTEGER PRIMARY KEY,     -- a hash of the address
  address TEXT NOT NULL,
  host TEXT NOT NULL,         -- forward-confirmed, or empty
  failures INTEGER NOT NULL,  -- lookups in a row that got no answer
  due_at INTEGER NOT NULL     -- when it may be asked again
);
CREATE INDEX hosts_unanswered ON hosts (due_at) WHERE failures > 0;

-- A cache of how much of a domain's failing mail is from approved senders: see ledger/domains/splits.hpp.
CREATE TABLE splits (
  id INTEGER PRIMARY KEY,
  approved_failed INTEGER NOT NULL
);
