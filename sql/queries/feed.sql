-- digests --
SELECT ad_id, digest FROM feed WHERE ad_id = ANY(%(ids)s::bigint[]) AND next_seq IS NULL AND op <> 'closed';

-- staged --
SELECT ad_id, array_agg(digest) FROM feed_documents WHERE ad_id = ANY(%(ids)s::bigint[]) GROUP BY 1;

-- stage --
COPY feed_documents (ad_id, digest, doc) FROM STDIN;

-- complete --
WITH given AS (SELECT * FROM json_populate_recordset(NULL::feed_documents, %(rows)s)),
done AS (UPDATE feed f SET digest = g.digest FROM given g
         WHERE f.ad_id = g.ad_id AND f.digest IS NULL AND f.next_seq IS NULL AND f.op <> 'closed' RETURNING f.ad_id)
INSERT INTO feed_documents SELECT given.* FROM given JOIN done USING (ad_id) ON CONFLICT DO NOTHING;

-- lock --
SELECT pg_advisory_xact_lock(hashtextextended('freshcrawl the change feed', 0));

-- append --
-- A null digest is a delete. Those come last, so that a copy is there before the line that names it.
WITH changed AS (
    SELECT r.id, r.digest, old.seq AS old_seq, old.copies,
           CASE WHEN r.digest IS NULL THEN 'closed' WHEN coalesce(old.op, 'closed') = 'closed' THEN 'new' ELSE 'updated' END AS op,
           (SELECT greatest(max(seq), (date_part('epoch', clock_timestamp()) * 1e6)::bigint) FROM feed)
               + row_number() OVER (ORDER BY r.digest IS NULL, r.id) AS seq
    FROM json_to_recordset(%(rows)s) AS r(id bigint, digest bigint)
    LEFT JOIN LATERAL (SELECT * FROM feed WHERE ad_id = r.id AND next_seq IS NULL OFFSET 0) old ON true
    WHERE CASE WHEN r.digest IS NULL THEN old.op <> 'closed' ELSE r.digest IS DISTINCT FROM old.digest END),
followed AS (UPDATE feed f SET next_seq = c.seq FROM changed c
             WHERE f.seq = c.old_seq AND f.seq = ANY(ARRAY(SELECT old_seq FROM changed)))
INSERT INTO feed (seq, ad_id, digest, at, region, op, cause, replaced_by, copies)
SELECT c.seq, c.id, c.digest, %(now)s, %(region)s, c.op,
       CASE WHEN c.op <> 'closed' THEN NULL WHEN a.copy_of IS NOT NULL AND a.state = 'live' THEN 'duplicate'
            ELSE coalesce(%(cause)s, a.cause, 'gone') END,
       CASE WHEN c.op <> 'closed' OR %(cause)s IS NOT NULL THEN NULL WHEN a.state = 'live' THEN a.copy_of
            ELSE (SELECT coalesce(copy_of, id) FROM ads WHERE id = ANY(c.copies) AND state = 'live'
                  ORDER BY copy_of IS NULL DESC, id + 0 LIMIT 1) END,
       CASE WHEN c.op <> 'closed' THEN nullif(ARRAY(SELECT id FROM ads WHERE copy_of = c.id LIMIT 1000), '{}') END
FROM changed c LEFT JOIN LATERAL (SELECT state, cause, copy_of FROM ads WHERE id = c.id OFFSET 0) a ON true;

-- drop_unused --
DELETE FROM feed_documents d
WHERE ad_id = ANY(%(ids)s::bigint[]) AND NOT EXISTS (SELECT FROM feed WHERE ad_id = d.ad_id AND digest = d.digest OFFSET 0);

-- drop_documents --
DELETE FROM feed_documents WHERE ad_id = ANY(%(ids)s::bigint[]);

-- oldest --
SELECT at FROM feed WHERE region = %(region)s AND seq > coalesce((SELECT seq FROM feed_horizons WHERE region = %(region)s), 0)
ORDER BY seq LIMIT 1;

-- expire --
WITH expired AS (
    SELECT seq, ad_id FROM (SELECT seq, ad_id, max(at) OVER (ORDER BY seq) AS at FROM (
        SELECT * FROM feed
        WHERE region = %(region)s AND seq > coalesce((SELECT seq FROM feed_horizons WHERE region = %(region)s), 0)
        ORDER BY seq LIMIT %(limit)s) oldest) f
    WHERE at <= %(before)s),
moved AS (INSERT INTO feed_horizons SELECT %(region)s, max(seq) FROM expired HAVING count(*) > 0
          ON CONFLICT (region) DO UPDATE SET seq = excluded.seq)
DELETE FROM feed
WHERE ad_id = ANY(ARRAY(SELECT ad_id FROM expired))
  AND CASE WHEN op = 'closed' THEN seq ELSE next_seq END <= (SELECT max(seq) FROM expired)
RETURNING ad_id;

-- head --
SELECT greatest((SELECT max(seq) FROM feed), (SELECT max(seq) FROM feed_horizons));

-- standing --
SELECT coalesce(max(seq) FILTER (WHERE region = coalesce(%(region)s, region)), 0) > %(seq)s AS is_expired,
       coalesce(max(seq), 0) >= %(seq)s OR EXISTS (SELECT FROM feed WHERE seq = %(seq)s) AS is_known
FROM feed_horizons;

-- page --
-- With `as_of`, the rows of the ads that were searchable then.
SELECT f.seq, f.op, f.ad_id, f.region, f.at, f.cause, f.replaced_by, f.digest,
       (SELECT doc FROM feed_documents WHERE ad_id = f.ad_id AND digest = f.digest) AS doc
FROM feed f
WHERE f.seq > %(after)s AND (%(region)s IS NULL OR f.region = %(region)s)
  AND (%(as_of)s IS NULL OR (f.seq <= %(as_of)s AND f.op <> 'closed' AND coalesce(f.next_seq > %(as_of)s, true)))
ORDER BY f.seq LIMIT %(limit)s;

-- of_cycle --
-- The rows are found by their place, since `at` has no index.
WITH began AS (SELECT started_at FROM cycles WHERE region = %(region)s AND name = %(cycle)s)
SELECT count(*) FILTER (WHERE op = 'new') AS new, count(*) FILTER (WHERE op = 'updated') AS updated,
       count(*) FILTER (WHERE op = 'closed') AS closed,
       greatest((SELECT max(seq) FROM feed WHERE region = %(region)s), (SELECT seq FROM feed_horizons WHERE region = %(region)s))::text AS cursor
FROM feed
WHERE region = %(region)s AND at >= (SELECT * FROM began)
  AND seq > coalesce((SELECT seq FROM feed WHERE region = %(region)s AND at < (SELECT * FROM began) ORDER BY seq DESC LIMIT 1), 0);
