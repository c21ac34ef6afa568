-- One entry in a provider's listing.
CREATE TABLE items (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,  -- the provider's own id
  gone_at INTEGER
);
