-- One row.
CREATE TABLE ledger (
  format INTEGER NOT NULL,   -- the last folder of schema/ that was applied
  identity TEXT NOT NULL,    -- random; tells this ledger's events from another's
  writes INTEGER NOT NULL    -- how many write transactions have committed
);

-- The last id given out for each table, so that a deleted row's id is never used again.
CREATE TABLE counters (
  name TEXT PRIMARY KEY,
  last_id INTEGER NOT NULL
) WITHOUT ROWID;

-- Raised each time a process takes a provider. A write under an older number is refused.
CREATE TABLE claims (
  provider TEXT PRIMARY KEY,
  number INTEGER NOT NULL
) WITHOUT ROWID;

-- What happened, in the order of committing.
CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  kind TEXT NOT NULL,
  tenant TEXT,
  subject INTEGER,  -- the id of the version, conflict or summary that the kind speaks of
  detail TEXT       -- a JSON object
);
