-- The latest attempt to repair each site's selectors, and the latest repair that was proved.
CREATE TABLE repairs (
    site_id     integer PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    tried_at    timestamptz NOT NULL,
    symptom     text NOT NULL,  -- what prompted the attempt; the same again waits for an hour
    problem     text,           -- why it proved nothing
    proved_at   timestamptz,
    cause       text CHECK (cause IN ('list', 'pages')),
    selectors   text,           -- a digest of those in the file, which it stands in for
    patch       json,
    diff        text,
    evidence    text[],
    in_use      boolean NOT NULL DEFAULT false,
    settled     text            -- the site's `recorded` when it was last compared with the file
);
