-- +goose Up
-- A JSON object of the values that row filters read as {caller.NAME}.
ALTER TABLE tokens ADD COLUMN attributes TEXT NOT NULL DEFAULT '{}';
ALTER TABLE clients ADD COLUMN attributes TEXT NOT NULL DEFAULT '{}';

-- An auditor changes nothing. person is set for an account that signs in through the provider, which has no password.
ALTER TABLE stewards ADD COLUMN auditor BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE stewards ADD COLUMN person TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX stewards_person ON stewards (workspace, person) WHERE person <> '';

ALTER TABLE requests ADD COLUMN answer_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN exception_revoked_by TEXT NOT NULL DEFAULT '';

-- The webhook's deliveries, by the id of the access request or publish request. due_at is when
-- the next attempt may begin, and 0 once one has succeeded.
CREATE TABLE deliveries (
    id       TEXT PRIMARY KEY,
    attempts BIGINT NOT NULL,
    due_at   BIGINT NOT NULL
);
CREATE INDEX requests_open ON requests (expires_at) WHERE status = 'open';
CREATE INDEX drafts_pending ON drafts (updated_at) WHERE status = 'PENDING_APPROVAL';

-- Both are empty on a decision that an earlier release recorded. A search reads those through ledger_brief.
ALTER TABLE ledger ADD COLUMN result TEXT NOT NULL DEFAULT '';
ALTER TABLE ledger ADD COLUMN on_behalf_of TEXT NOT NULL DEFAULT '';
CREATE INDEX ledger_result ON ledger (workspace, result, seq) WHERE result <> '' AND result <> 'allowed';
CREATE INDEX ledger_on_behalf_of ON ledger (workspace, on_behalf_of, seq) WHERE on_behalf_of <> '';
CREATE INDEX ledger_brief ON ledger (workspace, seq) WHERE result = '' AND kind <> 'action';
