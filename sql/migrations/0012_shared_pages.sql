-- The latest replies of the boards in regions/_shared, so that one region's request serves the others.
-- It is only a cache: each region stores what it reads in its own segments.
CREATE UNLOGGED TABLE shared_pages (
    key         bigint PRIMARY KEY,     -- a hash of the site's name and the request, less its conditions
    site        text NOT NULL,
    is_list     boolean NOT NULL,
    fetched_at  timestamptz NOT NULL,
    taken_by    text[] NOT NULL,        -- the regions that have had this reply
    conditions  text,                   -- for a 304: what the request asked
    heads       json NOT NULL,          -- the address, status and headers of each redirect, then of the page
    body        bytea NOT NULL
);
CREATE INDEX ON shared_pages (fetched_at);
CREATE INDEX ON shared_pages (site, fetched_at) WHERE is_list;
