-- Takedowns. docs/guides/takedowns.md explains them.
CREATE TABLE blocks (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind        text NOT NULL CHECK (kind IN ('url', 'company', 'text')),
    value       text NOT NULL,      -- as it was typed
    terms       text[] NOT NULL,    -- the URL's spellings, or the company's codes
    region      text,               -- null: all, also those yet to come
    reason      text NOT NULL,
    erase       boolean NOT NULL,
    who         text NOT NULL,
    at          timestamptz NOT NULL,
    finished    boolean NOT NULL DEFAULT false,     -- its command ran to the end
    lifted_by   text,
    lifted_at   timestamptz
);

-- A row outlives its ad, so that a later copy is still known.
CREATE TABLE blocked_ads (
    block_id    integer NOT NULL REFERENCES blocks,
    ad_id       bigint NOT NULL,
    site_id     integer NOT NULL,
    job         bigint,             -- a hash of title and company; null for a copy, whose own copies prove nothing
    text        bigint,             -- a hash of the description
    erased      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (ad_id, block_id)
);
CREATE INDEX ON blocked_ads (job);
CREATE INDEX ON blocked_ads (block_id, erased, site_id);

-- It holds nothing that a block erases. This is only looked at while such a block stands.
ALTER TABLE segments ADD scrubbed boolean NOT NULL DEFAULT false;
CREATE INDEX ON segments (region) WHERE state = 'sealed' AND NOT scrubbed;
