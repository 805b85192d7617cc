-- What a site's ads have taught about its pages. Losing a row costs only the time to learn it again.
CREATE TABLE layouts (
    site_id     integer PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    selectors   text[] NOT NULL,    -- of the description, newest first
    common      bigint[] NOT NULL   -- hashes of the lines that stood around it
);
