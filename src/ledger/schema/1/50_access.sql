CREATE TABLE tokens (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  tenant TEXT,  -- NULL where it sees every tenant
  created_at INTEGER NOT NULL,
  expires_at INTEGER,
  revoked_at INTEGER,
  secret_sha256 BLOB NOT NULL
);
CREATE UNIQUE INDEX tokens_by_secret ON tokens (secret_sha256);

-- A browser that has signed in with a token.
CREATE TABLE sign_ins (
  secret_sha256 BLOB PRIMARY KEY,
  token_id INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;
