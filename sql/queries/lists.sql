-- of_sites --
-- New sites are shuffled, so that sites which fail for one cause do not look like a failing host.
SELECT l.*, s.sweep_no AS site_sweep_no, s.sweep_open
FROM lists l JOIN sites s ON s.id = l.site_id
WHERE l.site_id = ANY(%(site_ids)s::integer[]) AND l.active
ORDER BY coalesce(l.tried_at, s.first_seen), CASE WHEN l.tried_at IS NULL THEN hashint4(s.id) END, l.id;

-- save --
UPDATE lists l
SET (tried_at, scanned_at, swept_at, unsorted, problem_kind, problem, progress)
  = (r.tried_at, r.scanned_at, r.swept_at, r.unsorted, r.problem_kind, r.problem, r.progress)
FROM json_populate_recordset(NULL::lists, %(rows)s) r WHERE l.id = r.id;

-- known --
SELECT k.key FROM ad_keys k, LATERAL (SELECT FROM listings l WHERE l.ad_id = k.ad_id AND l.list_id = %(list_id)s
                                      AND l.first_seen < %(since)s LIMIT 1) l
WHERE k.key = ANY(%(keys)s::bigint[]);

-- save_listings --
WITH seen AS (
    SELECT ad_id, list_id, min(first_seen) AS first_seen, max(sweep_no) AS sweep_no
    FROM json_populate_recordset(NULL::listings, %(rows)s) GROUP BY 1, 2)
INSERT INTO listings SELECT * FROM seen
WHERE NOT EXISTS (SELECT FROM listings l WHERE l.ad_id = seen.ad_id AND l.list_id = seen.list_id
                  AND l.sweep_no >= seen.sweep_no OFFSET 0)
ON CONFLICT (ad_id, list_id) DO UPDATE SET sweep_no = excluded.sweep_no;
