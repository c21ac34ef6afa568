-- Where a provider points: an origin, account and path. Items and checkpoints belong to it.
CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  provider TEXT NOT NULL,
  name TEXT NOT NULL,
  checkpoint_time INTEGER,
  checkpoint_cursor TEXT,
  floor_at INTEGER,        -- the `since` of its last finished listing
  complete_until INTEGER,  -- but for what it owes
  reconciled_at INTEGER,
  wait_until INTEGER
);
CREATE UNIQUE INDEX sources_by_name ON sources (provider, name);

-- A listing that has begun and not finished: see ledger/sync/sources.hpp.
CREATE TABLE listings (
  source_id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  floor_at INTEGER,
  since INTEGER,
  token TEXT NOT NULL,
  newest INTEGER,
  last_item INTEGER NOT NULL,
  confirming INTEGER NOT NULL,
  done INTEGER NOT NULL,
  remaining INTEGER
);

-- The items that an unfinished reconciliation has seen, as ranges of ids. A mark on each would rewrite them all.
CREATE TABLE seen_items (
  id INTEGER PRIMARY KEY,
  source_id INTEGER NOT NULL,
  first_item INTEGER NOT NULL,
  last_item INTEGER NOT NULL
);
CREATE INDEX seen_items_by_source ON seen_items (source_id);

-- One entry in a provider's listing.
CREATE TABLE items (
  id INTEGER PRIMARY KEY,
  source_id INTEGER NOT NULL,
  name_hash INTEGER NOT NULL,  -- of the source and the name: see ledger/sync/items.cpp
  name TEXT NOT NULL,          -- the provider's own id; empty once it is erased
  arrived_at INTEGER,          -- these three are as it was last listed
  size INTEGER,
  version TEXT,
  delivery_id INTEGER,         -- its last
  has_report INTEGER NOT NULL,
  gone_at INTEGER
);
CREATE INDEX items_by_name ON items (name_hash);
CREATE INDEX items_present ON items (source_id) WHERE gone_at IS NULL;

-- Items whose present bytes are not stored: see ledger/sync/debts.hpp.
CREATE TABLE debts (
  item_id INTEGER PRIMARY KEY,
  source_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  locator TEXT,               -- NULL where only a listing can bring it
  complete_until INTEGER,     -- what its source is complete up to while it is owed
  owed_since INTEGER NOT NULL,
  attempts INTEGER NOT NULL,
  run_id INTEGER NOT NULL,    -- the last that tried
  cause TEXT NOT NULL
);
CREATE INDEX debts_by_source ON debts (source_id, kind, complete_until);

CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  provider TEXT NOT NULL,
  source_id INTEGER,  -- NULL where the provider could not be opened
  kind TEXT NOT NULL,
  outcome TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  finished_at INTEGER,
  checkpoint_before TEXT,
  checkpoint_after TEXT,
  pages INTEGER NOT NULL,
  latest_miss INTEGER,
  error TEXT,
  remedy TEXT,
  counts TEXT NOT NULL  -- a JSON array: see ledger/sync/run_log.cpp
);
CREATE INDEX runs_by_provider ON runs (provider, id);
CREATE INDEX runs_running ON runs (provider) WHERE outcome = 'running';
CREATE INDEX runs_with_misses ON runs (source_id, started_at) WHERE latest_miss IS NOT NULL;

-- A page that was too large for one transaction has a row for each.
CREATE TABLE run_pages (
  id INTEGER PRIMARY KEY,
  run_id INTEGER NOT NULL,
  number INTEGER NOT NULL,
  token TEXT,
  next_token TEXT,
  first_arrival INTEGER,
  last_arrival INTEGER,
  checkpoint_before TEXT,
  checkpoint_after TEXT,
  committed_at INTEGER NOT NULL,
  counts TEXT NOT NULL
);
CREATE INDEX run_pages_by_run ON run_pages (run_id);

-- How each provider's scheduled collection stands. Imports and stretches leave it alone.
CREATE TABLE providers (
  name TEXT PRIMARY KEY,
  source_id INTEGER,
  last_run INTEGER NOT NULL,
  last_success INTEGER,
  active_at INTEGER,          -- its last committed page, or the end of a run
  failures INTEGER NOT NULL,  -- runs in a row
  trouble TEXT
) WITHOUT ROWID;

-- The silences that have had their event.
CREATE TABLE silences (
  tenant TEXT NOT NULL,
  domain TEXT NOT NULL,
  last_day INTEGER NOT NULL,
  PRIMARY KEY (tenant, domain)
) WITHOUT ROWID;
