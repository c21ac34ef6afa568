-- The bytes of one item as fetched. An item whose bytes change has several.
CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY,
  item_id INTEGER NOT NULL,
  run_id INTEGER NOT NULL,
  provider TEXT NOT NULL,
  fixed_tenant TEXT,  -- NULL where its reports are routed by domain
  arrived_at INTEGER NOT NULL,
  fetched_at INTEGER NOT NULL,
  size INTEGER NOT NULL,
  sha256 BLOB,        -- NULL for an oversized one, which was never read
  mail_sender TEXT,   -- these are NULL for all but a mail that is kept
  mail_dmarc TEXT
);
CREATE INDEX deliveries_by_sender ON deliveries (mail_sender, mail_dmarc) WHERE mail_sender IS NOT NULL;

-- Apart from deliveries, so that reading those stays quick. Ordinary mail and oversized items have no row.
CREATE TABLE originals (
  delivery_id INTEGER PRIMARY KEY,
  zstd INTEGER NOT NULL,  -- whether `bytes` must be decompressed
  bytes BLOB NOT NULL
);

CREATE TABLE parts (
  id INTEGER PRIMARY KEY,
  delivery_id INTEGER NOT NULL,
  path TEXT NOT NULL,
  outcome TEXT NOT NULL,
  tenant TEXT,
  version_id INTEGER,  -- the version that it is, or repeats
  reason TEXT,         -- why it was quarantined
  detail TEXT,         -- more on that; or what kind of `other` it is
  domain TEXT          -- the policy domain of a report that is out of scope
);
CREATE INDEX parts_by_delivery ON parts (delivery_id);
CREATE INDEX parts_by_version ON parts (version_id);
CREATE INDEX parts_in_quarantine ON parts (id, reason, domain) WHERE outcome = 'quarantined';

CREATE TABLE versions (
  id INTEGER PRIMARY KEY,
  tenant TEXT NOT NULL,
  state TEXT NOT NULL,
  day INTEGER NOT NULL,  -- of the period's midpoint
  domain TEXT NOT NULL,
  provider TEXT NOT NULL,
  org_name TEXT NOT NULL,
  email TEXT NOT NULL,
  report_id TEXT NOT NULL,
  reporter INTEGER NOT NULL,  -- a hash of org_name and email, case-folded
  key_hash INTEGER NOT NULL,  -- a hash of those and report_id
  routed INTEGER NOT NULL,
  period_begin INTEGER NOT NULL,
  period_end INTEGER NOT NULL,
  arrived_at INTEGER NOT NULL,
  fetched_at INTEGER NOT NULL,
  records INTEGER NOT NULL,
  messages INTEGER NOT NULL,
  passed INTEGER NOT NULL,
  delivery_id INTEGER NOT NULL,  -- its first
  parser_version INTEGER NOT NULL,
  sha256 BLOB NOT NULL,
  content BLOB NOT NULL
);
CREATE INDEX versions_by_key ON versions (key_hash);
CREATE INDEX versions_by_day ON versions (tenant, day);
CREATE INDEX versions_uncounted ON versions (id) WHERE state <> 'counted';

-- What a version says, as compact JSON: see ledger/store/contents.hpp. One row a report, not a record,
-- because inserting rows is what an import spends most on.
CREATE TABLE contents (
  version_id INTEGER PRIMARY KEY,
  heading TEXT NOT NULL,
  evaluations TEXT NOT NULL
);

-- Which versions may mention a source address: see ledger/store/source_index.hpp.
CREATE TABLE source_marks (
  id INTEGER PRIMARY KEY,
  bucket INTEGER NOT NULL,
  marks BLOB NOT NULL
);
CREATE INDEX source_marks_by_bucket ON source_marks (bucket);

CREATE TABLE conflicts (
  id INTEGER PRIMARY KEY,
  version_id INTEGER NOT NULL,
  against_id INTEGER NOT NULL,
  class TEXT NOT NULL,
  opened_at INTEGER NOT NULL,
  decision TEXT  -- the one that stands; NULL while it is open
);
CREATE UNIQUE INDEX conflicts_by_version ON conflicts (version_id);
CREATE INDEX conflicts_open ON conflicts (id) WHERE decision IS NULL;

-- Append-only.
CREATE TABLE decisions (
  id INTEGER PRIMARY KEY,
  version_id INTEGER NOT NULL,
  action TEXT NOT NULL,
  by_rule INTEGER NOT NULL,
  author TEXT NOT NULL,
  reason TEXT NOT NULL,
  at INTEGER NOT NULL
);
CREATE INDEX decisions_by_version ON decisions (version_id);

-- The first time that a reporter sent an element or a keyword that the parser does not know.
CREATE TABLE novelties (
  reporter INTEGER NOT NULL,
  path TEXT NOT NULL,
  value TEXT NOT NULL,
  version_id INTEGER NOT NULL,
  PRIMARY KEY (reporter, path, value)
) WITHOUT ROWID;

-- Two roll-ups of the counted versions, kept in the transaction that changes them.
CREATE TABLE day_totals (
  day INTEGER NOT NULL,
  tenant TEXT NOT NULL,
  domain TEXT NOT NULL,
  reports INTEGER NOT NULL,
  messages INTEGER NOT NULL,
  passed INTEGER NOT NULL,
  PRIMARY KEY (day, tenant, domain)
) WITHOUT ROWID;

-- A stream is one reporter's reports on one domain.
CREATE TABLE streams (
  tenant TEXT NOT NULL,
  domain TEXT NOT NULL,
  reporter INTEGER NOT NULL,
  first_day INTEGER NOT NULL,
  last_day INTEGER NOT NULL,
  last_version INTEGER NOT NULL,  -- the last stored of last_day's
  reports INTEGER NOT NULL,
  messages INTEGER NOT NULL,
  passed INTEGER NOT NULL,
  PRIMARY KEY (tenant, domain, reporter)
) WITHOUT ROWID;
