-- texts --
SELECT ad_id, fields, description, classified FROM contents WHERE ad_id = ANY(%(ids)s::bigint[]);

-- drop_sketches --
WITH dropped AS (DELETE FROM sketches WHERE ad_id = ANY(%(ids)s::bigint[]) RETURNING ad_id, bands)
DELETE FROM bands WHERE ctid = ANY(ARRAY(
    SELECT (SELECT ctid FROM bands WHERE band = d.band AND ad_id = d.ad_id)
    FROM (SELECT ad_id, unnest(bands) AS band FROM dropped) d));

-- add_sketches --
WITH added AS (
    INSERT INTO sketches SELECT * FROM json_to_recordset(%(rows)s) AS r(ad_id bigint, bands bigint[])
    RETURNING ad_id, bands)
INSERT INTO bands SELECT unnest(bands), ad_id FROM added;

-- oldest --
SELECT wanted.band, array_agg(b.ad_id ORDER BY b.ad_id) FROM unnest(%(bands)s::bigint[]) AS wanted(band),
     LATERAL (SELECT ad_id FROM bands WHERE band = wanted.band ORDER BY ad_id LIMIT %(limit)s) b
GROUP BY 1;

-- newest --
SELECT DISTINCT b.ad_id FROM unnest(%(bands)s::bigint[]) AS wanted(band),
     LATERAL (SELECT ad_id FROM bands WHERE band = wanted.band ORDER BY ad_id DESC LIMIT %(limit)s) b;

-- members --
-- These ads, and every ad in a group with one of them.
WITH heads AS (SELECT ARRAY(SELECT DISTINCT coalesce(copy_of, id) FROM ads WHERE id = ANY(%(ids)s::bigint[])) AS ids),
wanted AS (SELECT ids || %(ids)s::bigint[] || ARRAY(SELECT id FROM ads WHERE copy_of = ANY(heads.ids)) AS ids FROM heads)
SELECT a.id, a.site_id, a.state, a.cause, a.copy_of, a.url, a.link, a.board_id, a.first_seen, a.absent, a.content_hash,
       s.kind, s.priority, s.enabled, s.missing, (SELECT bands FROM sketches WHERE ad_id = a.id)
FROM ads a, LATERAL (SELECT kind, priority, enabled, missing FROM sites WHERE id = a.site_id OFFSET 0) s
WHERE a.id = ANY((SELECT ids FROM wanted)::bigint[]);

-- regroup_after --
SELECT regroup_after FROM regions WHERE code = %(region)s;

-- set_regroup_after --
UPDATE regions SET regroup_after = %(after)s WHERE code = %(region)s;

-- sketched --
SELECT ad_id FROM sketches k
WHERE ad_id > %(after)s AND (SELECT site_id FROM ads WHERE id = k.ad_id) = ANY(%(site_ids)s::integer[])
ORDER BY ad_id LIMIT %(limit)s;
