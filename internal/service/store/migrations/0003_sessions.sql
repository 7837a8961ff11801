-- +goose Up
-- The sessions of the steward's page. The cookie's value is stored only as a hash.
CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    body       BYTEA NOT NULL,
    expires_at BIGINT NOT NULL
);
