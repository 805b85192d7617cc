-- In a partner's feed: a hash of the row that the ad was last read from.
ALTER TABLE listings ADD row_hash bigint;
CREATE INDEX ON listings (row_hash) WHERE row_hash IS NOT NULL;
