-- A summary that has been issued.
CREATE TABLE summaries (
  id INTEGER PRIMARY KEY,
  tenant TEXT NOT NULL,
  first_day INTEGER NOT NULL,
  last_day INTEGER NOT NULL,
  domain TEXT NOT NULL,      -- empty for all of the tenant's
  revision INTEGER NOT NULL, -- the latest
  stale INTEGER NOT NULL,
  reparsed INTEGER NOT NULL  -- whether its figures changed because its versions were read afresh
);
CREATE UNIQUE INDEX summaries_by_key ON summaries (tenant, last_day, first_day, domain);
CREATE INDEX summaries_by_end ON summaries (last_day);
CREATE INDEX summaries_stale ON summaries (tenant) WHERE stale = 1;

-- Never changed. The large columns come last, so that reading the others stays quick.
CREATE TABLE revisions (
  id INTEGER PRIMARY KEY,
  summary_id INTEGER NOT NULL,
  number INTEGER NOT NULL,
  issued_at INTEGER NOT NULL,
  partial INTEGER NOT NULL,
  reports INTEGER NOT NULL,
  messages INTEGER NOT NULL,
  passed INTEGER NOT NULL,
  last_decision INTEGER NOT NULL,  -- the newest rows of `decisions` and `moves` at the time
  last_move INTEGER NOT NULL,
  sha256 BLOB NOT NULL,            -- of `document`
  fingerprints BLOB NOT NULL,      -- the SHA-256 of its versions' fingerprints, joined in the order of their ids
  figures BLOB NOT NULL,           -- a digest of what those versions came to
  logo BLOB,
  versions TEXT NOT NULL,          -- their ids, each as the step from the one before: "7,1,12" is 7, 8 and 20
  trace TEXT NOT NULL,
  document TEXT NOT NULL
);
CREATE UNIQUE INDEX revisions_by_summary ON revisions (summary_id, number);

CREATE TABLE logos (
  sha256 BLOB PRIMARY KEY,  -- of `url`
  url TEXT NOT NULL         -- a data: URL
);

-- Reports before this day were pruned, so a summary that reaches back that far stays as it was issued.
CREATE TABLE seals (
  tenant TEXT PRIMARY KEY,  -- empty for every tenant
  before_day INTEGER NOT NULL
) WITHOUT ROWID;

-- Append-only: each version that was refiled.
CREATE TABLE moves (
  id INTEGER PRIMARY KEY,
  version_id INTEGER NOT NULL,
  from_tenant TEXT NOT NULL,
  to_tenant TEXT NOT NULL,
  author TEXT NOT NULL,
  reason TEXT NOT NULL,
  at INTEGER NOT NULL
);
CREATE INDEX moves_by_version ON moves (version_id);
