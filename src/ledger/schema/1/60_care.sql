-- Versions whose contents were pruned, which tells them from versions that lost theirs.
CREATE TABLE pruned_versions (
  version_id INTEGER PRIMARY KEY
);

-- Deliveries whose bytes were pruned or erased. Their SHA-256 stays, so they are not stored again.
CREATE TABLE removed_originals (
  delivery_id INTEGER PRIMARY KEY
);

-- The tombstones of erased tenants, as SHA-256 of the name and of each domain.
CREATE TABLE erased_tenants (
  name_hash BLOB PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE erased_domains (
  domain_hash BLOB PRIMARY KEY,
  with_subdomains INTEGER NOT NULL  -- as it was listed, not merely seen in a report
) WITHOUT ROWID;

-- A version that was refiled and then erased may still be named by its former tenant's revisions.
CREATE TABLE erased_versions (
  version_id INTEGER PRIMARY KEY,
  sha256 BLOB NOT NULL
);

-- One row while a reparse is unfinished.
CREATE TABLE reparse_progress (
  parser_version INTEGER PRIMARY KEY,
  last_delivery INTEGER NOT NULL
);

-- Where it has changed what counted versions say, for the summaries to be checked at its end.
CREATE TABLE reparsed_days (
  tenant TEXT NOT NULL,
  day INTEGER NOT NULL,
  domain TEXT NOT NULL,
  PRIMARY KEY (tenant, day, domain)
) WITHOUT ROWID;
