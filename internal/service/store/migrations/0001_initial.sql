-- One script serves SQLite and PostgreSQL. Times are Unix milliseconds, and 0
-- is "never". A released migration is never edited: add a new file instead.

-- +goose Up
CREATE TABLE workspaces (
    name        TEXT PRIMARY KEY,
    quota       BIGINT NOT NULL DEFAULT 0,
    store_notes BOOLEAN NOT NULL DEFAULT FALSE,
    created_at  BIGINT NOT NULL,
    ledger_size BIGINT NOT NULL DEFAULT 0,
    ledger_tree BYTEA
);

CREATE TABLE environments (
    workspace   TEXT NOT NULL REFERENCES workspaces,
    name        TEXT NOT NULL,
    publication TEXT NOT NULL DEFAULT '',
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (workspace, name)
);

CREATE TABLE publications (
    workspace    TEXT NOT NULL REFERENCES workspaces,
    id           TEXT NOT NULL,
    published_at BIGINT NOT NULL,
    policies     BIGINT NOT NULL,
    snapshot     BYTEA NOT NULL,
    PRIMARY KEY (workspace, id)
);

CREATE TABLE policy_versions (
    workspace TEXT NOT NULL REFERENCES workspaces,
    policy    TEXT NOT NULL,
    version   TEXT NOT NULL,
    number    BIGINT NOT NULL,
    PRIMARY KEY (workspace, policy, version)
);

CREATE TABLE releases (
    workspace   TEXT NOT NULL,
    environment TEXT NOT NULL,
    number      BIGINT NOT NULL,
    publication TEXT NOT NULL,
    origin      TEXT NOT NULL,
    released_by TEXT NOT NULL,
    released_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, environment, number),
    FOREIGN KEY (workspace, environment) REFERENCES environments,
    FOREIGN KEY (workspace, publication) REFERENCES publications
);

CREATE TABLE tokens (
    id          TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    workspace   TEXT NOT NULL,
    environment TEXT NOT NULL,
    name        TEXT NOT NULL,
    role        TEXT NOT NULL,
    scopes      TEXT NOT NULL,
    rate        BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    revoked_at  BIGINT NOT NULL DEFAULT 0,
    FOREIGN KEY (workspace, environment) REFERENCES environments
);

CREATE TABLE usage (
    workspace TEXT NOT NULL REFERENCES workspaces,
    month     TEXT NOT NULL,
    subject   TEXT NOT NULL,
    tool      TEXT NOT NULL,
    actor     TEXT NOT NULL,
    calls     BIGINT NOT NULL,
    PRIMARY KEY (workspace, month, subject, tool)
);

-- body is the record, and hash its leaf in the workspace's tree. The other
-- columns repeat parts of body for searching.
CREATE TABLE ledger (
    workspace   TEXT NOT NULL,
    seq         BIGINT NOT NULL,
    id          TEXT NOT NULL UNIQUE,
    recorded_at BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    environment TEXT NOT NULL,
    subject     TEXT NOT NULL,
    actor       TEXT NOT NULL,
    role        TEXT NOT NULL,
    purpose     TEXT NOT NULL,
    outcome     TEXT NOT NULL,
    assets      TEXT NOT NULL,
    hash        BYTEA NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (workspace, seq)
);
CREATE INDEX ledger_kind ON ledger (workspace, kind, seq);
CREATE INDEX ledger_environment ON ledger (workspace, environment, seq);
CREATE INDEX ledger_subject ON ledger (workspace, subject, seq);
CREATE INDEX ledger_actor ON ledger (workspace, actor, seq);
CREATE INDEX ledger_outcome ON ledger (workspace, outcome, seq);
CREATE INDEX ledger_role ON ledger (workspace, role, seq) WHERE role <> '';
CREATE INDEX ledger_purpose ON ledger (workspace, purpose, seq) WHERE purpose <> '';

-- name is "table" or "table.column", in lower case.
CREATE TABLE ledger_assets (
    workspace TEXT NOT NULL,
    name      TEXT NOT NULL,
    seq       BIGINT NOT NULL,
    PRIMARY KEY (workspace, name, seq)
);

-- Turns a range of time into a range of records, even if a clock went back.
CREATE TABLE ledger_hours (
    workspace TEXT NOT NULL,
    hour      BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq  BIGINT NOT NULL,
    PRIMARY KEY (workspace, hour)
);

CREATE TABLE requests (
    id                   TEXT PRIMARY KEY,
    workspace            TEXT NOT NULL,
    environment          TEXT NOT NULL,
    subject              TEXT NOT NULL,
    actor                TEXT NOT NULL,
    scope                TEXT NOT NULL,
    authorization_id     TEXT NOT NULL,
    purpose_category     TEXT NOT NULL,
    grantable            BOOLEAN NOT NULL,
    reason               TEXT NOT NULL,
    note                 TEXT NOT NULL,
    status               TEXT NOT NULL,
    created_at           BIGINT NOT NULL,
    expires_at           BIGINT NOT NULL,
    resolution           TEXT NOT NULL DEFAULT '',
    resolved_by          TEXT NOT NULL DEFAULT '',
    resolved_at          BIGINT NOT NULL DEFAULT 0,
    exception_id         TEXT UNIQUE,
    exception_expires_at BIGINT NOT NULL DEFAULT 0,
    exception_revoked_at BIGINT NOT NULL DEFAULT 0,
    FOREIGN KEY (workspace, environment) REFERENCES environments
);
CREATE INDEX requests_subject ON requests (workspace, subject, status, expires_at);
CREATE INDEX requests_created ON requests (workspace, created_at, id);
