-- +goose Up

-- The claim's window was seen at work on another project instead.
ALTER TABLE pulses ADD COLUMN away BOOLEAN NOT NULL DEFAULT FALSE;
