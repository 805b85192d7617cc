-- What lets findings follow their cause, and the dashboard show a cycle's whole time.

ALTER TABLE sites
    ADD system text,                -- its `preset`
    ADD replayed_with text,         -- the marks of its selectors at its latest replay
    ADD replayed_to bigint;         -- and the newest ad that was replayed with them

-- When Airflow began the run, and when its last task ran. Null for a cycle that was run by hand.
ALTER TABLE cycles ADD run_began timestamptz, ADD run_ended timestamptz;

-- Backfills that Airflow started and that ended in an error, which only a task's log would show.
CREATE TABLE backfill_errors (
    region      text NOT NULL REFERENCES regions ON DELETE CASCADE,
    at          timestamptz NOT NULL,
    message     text NOT NULL
);
