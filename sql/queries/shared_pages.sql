-- take --
UPDATE shared_pages SET taken_by = taken_by || %(region)s::text
WHERE key = %(key)s AND fetched_at >= %(since)s AND NOT %(region)s = ANY(taken_by)
  AND coalesce(conditions = %(conditions)s, true)
RETURNING heads, body;

-- keep --
INSERT INTO shared_pages (key, site, is_list, fetched_at, taken_by, conditions, heads, body)
VALUES (%(key)s, %(site)s, %(is_list)s, %(now)s, ARRAY[%(region)s], %(conditions)s, %(heads)s, %(body)s)
ON CONFLICT (key) DO UPDATE
SET (is_list, fetched_at, taken_by, conditions, heads, body)
  = (excluded.is_list, excluded.fetched_at, excluded.taken_by, excluded.conditions, excluded.heads, excluded.body);

-- drop_overtaken --
DELETE FROM shared_pages WHERE key IN (
    SELECT later.key FROM shared_pages old
    JOIN shared_pages later ON later.site = old.site AND later.is_list AND later.fetched_at > old.fetched_at
    WHERE old.key = %(key)s AND old.fetched_at >= %(since)s AND old.body <> %(body)s AND later.fetched_at < %(before)s
    FOR UPDATE OF later SKIP LOCKED);

-- expire --
DELETE FROM shared_pages WHERE key IN (SELECT key FROM shared_pages WHERE fetched_at < %(before)s FOR UPDATE SKIP LOCKED);

-- join_scans --
UPDATE sites s SET scan_due = %(now)s
WHERE s.region = %(region)s AND s.scan_due > %(now)s AND s.scan_failures = 0
  AND s.name IN (SELECT site FROM shared_pages WHERE is_list AND fetched_at >= %(since)s)
  AND EXISTS (SELECT FROM shared_pages p
              WHERE p.site = s.name AND p.is_list AND NOT s.region = ANY(p.taken_by)
                AND p.fetched_at >= greatest(%(since)s, (SELECT max(tried_at) FROM lists WHERE site_id = s.id)));

-- join_sweeps --
-- Of two regions that are out of step, only the one that is past half its wait joins the other.
UPDATE sites s SET sweep_started = %(now)s - s.sweep
WHERE s.region = %(region)s AND NOT s.sweep_open AND s.sweep_started + s.sweep > %(now)s
  AND s.name IN (SELECT site FROM shared_pages WHERE is_list AND fetched_at >= %(since)s)
  AND EXISTS (SELECT FROM regions r JOIN sites other ON other.region = r.code AND other.name = s.name
              WHERE other.sweep_started >= greatest(%(since)s, s.sweep_started + s.sweep / 2));
