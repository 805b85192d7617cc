-- Ads that share a band are compared by their stored fields, so a sketch is only its bands.
ALTER TABLE sketches DROP sketch;

-- While it is not null, dedup has yet to judge the region's ads above this id by today's rules.
ALTER TABLE regions ADD regroup_after bigint;
UPDATE regions SET regroup_after = 0;
