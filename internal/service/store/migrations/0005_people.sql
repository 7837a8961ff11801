-- +goose Up
-- A JSON object of the values that row filters read as {caller.NAME}.
ALTER TABLE tokens ADD COLUMN attributes TEXT NOT NULL DEFAULT '{}';
ALTER TABLE clients ADD COLUMN attributes TEXT NOT NULL DEFAULT '{}';
