-- texts --
SELECT a.id, s.kind, c.fields, c.description, c.classified
FROM ads a JOIN sites s ON s.id = a.site_id JOIN contents c ON c.ad_id = a.id
WHERE a.id = ANY(%(ids)s::bigint[]) AND a.state = 'live';

-- sketches --
SELECT ad_id, bands, encode(sketch, 'hex') AS sketch FROM sketches WHERE ad_id = ANY(%(ids)s::bigint[]);

-- drop_sketches --
WITH dropped AS (DELETE FROM sketches WHERE ad_id = ANY(%(ids)s::bigint[]) RETURNING ad_id, bands)
DELETE FROM bands WHERE ctid = ANY(ARRAY(
    SELECT (SELECT ctid FROM bands WHERE band = d.band AND ad_id = d.ad_id)
    FROM (SELECT ad_id, unnest(bands) AS band FROM dropped) d));

-- add_sketches --
WITH added AS (
    INSERT INTO sketches
    SELECT ad_id, bands, decode(sketch, 'hex') FROM json_to_recordset(%(rows)s) AS r(ad_id bigint, bands bigint[], sketch text)
    RETURNING ad_id, bands)
INSERT INTO bands SELECT unnest(bands), ad_id FROM added;

-- neighbours --
-- The oldest ads in each band: that is where the winners are.
SELECT DISTINCT b.ad_id FROM unnest(%(bands)s::bigint[]) AS wanted(band),
     LATERAL (SELECT ad_id FROM bands WHERE band = wanted.band ORDER BY ad_id LIMIT %(limit)s) b;

-- members --
-- These ads, and every ad in a group with one of them.
WITH heads AS (SELECT ARRAY(SELECT DISTINCT coalesce(copy_of, id) FROM ads WHERE id = ANY(%(ids)s::bigint[])) AS ids),
wanted AS (SELECT ids || %(ids)s::bigint[] || ARRAY(SELECT id FROM ads WHERE copy_of = ANY(heads.ids)) AS ids FROM heads)
SELECT a.id, a.site_id, a.state, a.copy_of, a.url, a.first_seen,
       (SELECT priority FROM sites WHERE id = a.site_id),
       (SELECT missing OR NOT enabled FROM sites WHERE id = a.site_id) AS unwatched,
       coalesce(k.bands, '{}') AS bands, encode(k.sketch, 'hex') AS sketch
FROM ads a LEFT JOIN LATERAL (SELECT bands, sketch FROM sketches WHERE ad_id = a.id OFFSET 0) k ON true
WHERE a.id = ANY((SELECT ids FROM wanted)::bigint[]);
