-- +goose Up
-- The one purpose that a credential's calls are judged for. Empty lets each call declare its own.
ALTER TABLE tokens ADD COLUMN purpose TEXT NOT NULL DEFAULT '';
ALTER TABLE clients ADD COLUMN purpose TEXT NOT NULL DEFAULT '';
