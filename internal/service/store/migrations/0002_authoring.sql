-- +goose Up
ALTER TABLE environments ADD COLUMN approvers BIGINT NOT NULL DEFAULT 1;

CREATE TABLE stewards (
    id            TEXT PRIMARY KEY,
    workspace     TEXT NOT NULL REFERENCES workspaces,
    name          TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    stamp         TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    UNIQUE (workspace, name)
);

CREATE TABLE clients (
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

CREATE TABLE access_tokens (
    secret_hash TEXT PRIMARY KEY,
    client      TEXT NOT NULL REFERENCES clients,
    resource    TEXT NOT NULL,
    scopes      TEXT NOT NULL,
    expires_at  BIGINT NOT NULL
);
CREATE INDEX access_tokens_client ON access_tokens (client, expires_at);

-- base is the policy's published text when the draft began, and empty for a new policy.
CREATE TABLE drafts (
    id          TEXT PRIMARY KEY,
    workspace   TEXT NOT NULL,
    environment TEXT NOT NULL,
    subject     TEXT NOT NULL,
    actor       TEXT NOT NULL,
    policy      TEXT NOT NULL,
    summary     TEXT NOT NULL,
    revision    BIGINT NOT NULL,
    status      TEXT NOT NULL,
    base        TEXT NOT NULL,
    body        TEXT NOT NULL,
    request     TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    FOREIGN KEY (workspace, environment) REFERENCES environments
);
CREATE INDEX drafts_updated ON drafts (workspace, updated_at, id);

CREATE TABLE draft_samples (
    draft   TEXT NOT NULL REFERENCES drafts,
    name    TEXT NOT NULL,
    body    TEXT NOT NULL,
    role    TEXT NOT NULL,
    purpose TEXT NOT NULL,
    expect  TEXT NOT NULL,
    PRIMARY KEY (draft, name)
);

CREATE TABLE draft_reports (
    id          TEXT PRIMARY KEY,
    draft       TEXT NOT NULL REFERENCES drafts,
    number      BIGINT NOT NULL,
    revision    BIGINT NOT NULL,
    publication TEXT NOT NULL,
    passed      BOOLEAN NOT NULL,
    body        TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    UNIQUE (draft, number)
);

-- A row begins as a prepared action, and is a publish request once requested_at is set.
CREATE TABLE proposals (
    id           TEXT PRIMARY KEY,
    draft        TEXT NOT NULL REFERENCES drafts,
    revision     BIGINT NOT NULL,
    publication  TEXT NOT NULL,
    review       TEXT NOT NULL,
    prepared_at  BIGINT NOT NULL,
    requested_at BIGINT NOT NULL,
    settled_by   TEXT NOT NULL,
    settled_at   BIGINT NOT NULL,
    reason       TEXT NOT NULL,
    result       TEXT NOT NULL,
    in_files     BOOLEAN NOT NULL
);
CREATE INDEX proposals_result ON proposals (result) WHERE result <> '';
CREATE INDEX proposals_unsent ON proposals (prepared_at) WHERE requested_at = 0;

CREATE TABLE approvals (
    proposal    TEXT NOT NULL REFERENCES proposals,
    steward     TEXT NOT NULL,
    name        TEXT NOT NULL,
    approved_at BIGINT NOT NULL,
    PRIMARY KEY (proposal, steward)
);

CREATE TABLE idempotency_keys (
    workspace  TEXT NOT NULL,
    subject    TEXT NOT NULL,
    name       TEXT NOT NULL,
    tool       TEXT NOT NULL,
    input_hash TEXT NOT NULL,
    result     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, subject, name, tool)
);
CREATE INDEX idempotency_keys_created ON idempotency_keys (workspace, created_at);
