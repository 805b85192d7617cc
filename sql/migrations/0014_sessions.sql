-- The sites whose `session` the board refuses. A row goes when the login works again.
CREATE TABLE failed_logins (
    site_id  integer PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    settings integer NOT NULL,     -- 16 bits of a digest of the requests, to notice a new password
    failures integer NOT NULL,     -- in a row
    next_try timestamptz NOT NULL,
    problem  text NOT NULL
);
