-- unfinished --
SELECT * FROM backfills WHERE region = %(region)s AND mode = %(mode)s AND finished_at IS NULL ORDER BY id;

-- covers --
SELECT %(at)s::timestamptz >= starts AND %(at)s::timestamptz < ends FROM backfills WHERE id = %(id)s;

-- count_found --
UPDATE backfills b SET done = done + r.n
FROM (SELECT id, count(*) AS n FROM unnest(%(ids)s::integer[]) AS id GROUP BY 1) r WHERE b.id = r.id;

-- get --
SELECT * FROM backfills WHERE id = %(id)s;

-- same --
SELECT * FROM backfills
WHERE region = %(region)s AND site_id IS NOT DISTINCT FROM %(site_id)s AND mode = %(mode)s
  AND starts = %(starts)s AND ends = %(ends)s AND finished_at IS NULL
ORDER BY id LIMIT 1;

-- add --
-- The cursor of a crawl is the last ad that existed before it.
INSERT INTO backfills (region, site_id, mode, starts, ends, created_at, cursor)
SELECT %(region)s, %(site_id)s, %(mode)s, %(starts)s, %(ends)s, %(now)s,
       CASE WHEN %(mode)s = 'crawl' AND is_called THEN last_value ELSE 0 END
FROM ad_ids RETURNING *;

-- merge --
-- A replay with no total has not begun, so its window may still grow.
WITH touching AS (
    DELETE FROM backfills
    WHERE region = %(region)s AND site_id IS NOT DISTINCT FROM %(site_id)s AND mode = 'replay'
      AND total IS NULL AND finished_at IS NULL AND starts <= %(ends)s AND ends >= %(starts)s
    RETURNING starts, ends)
INSERT INTO backfills (region, site_id, mode, starts, ends, created_at)
SELECT %(region)s, %(site_id)s, 'replay', least(min(starts), %(starts)s), greatest(max(ends), %(ends)s), %(now)s
FROM touching RETURNING *;

-- start_over --
UPDATE backfills SET total = NULL, done = 0, changed = 0, failed = 0, created_at = %(now)s WHERE id = %(id)s;

-- measure --
-- One pass over the region's ads, however many replays were recorded.
WITH waiting AS (
    SELECT * FROM backfills WHERE region = %(region)s AND mode = 'replay' AND total IS NULL AND finished_at IS NULL),
found AS (
    SELECT w.id, min(a.id) AS first_id, max(a.id) AS last_id, count(*) AS ads
    FROM (SELECT id, site_id, first_seen FROM ads
          WHERE site_id = ANY(%(site_ids)s::integer[]) AND (state IN ('live', 'set_aside') OR (cause IN ('elsewhere', 'no_country') AND content_hash IS NOT NULL))
            AND first_seen >= (SELECT min(starts) FROM waiting) AND first_seen < (SELECT max(ends) FROM waiting)
          OFFSET 0) a
    JOIN waiting w ON a.first_seen >= w.starts AND a.first_seen < w.ends AND a.site_id = coalesce(w.site_id, a.site_id)
    GROUP BY w.id)
UPDATE backfills b
SET cursor = coalesce(f.first_id - 1, 0), last_ad_id = coalesce(f.last_id, 0), total = coalesce(f.ads, 0)
FROM waiting w LEFT JOIN found f ON f.id = w.id WHERE b.id = w.id;

-- next_ads --
SELECT id FROM ads
WHERE id > %(after)s AND id <= coalesce(%(last)s::bigint, 9223372036854775807)
  AND site_id = ANY(%(site_ids)s::integer[]) AND (state IN ('live', 'set_aside') OR (cause IN ('elsewhere', 'no_country') AND content_hash IS NOT NULL))
  AND first_seen >= %(starts)s AND first_seen < %(ends)s
ORDER BY id LIMIT %(limit)s;

-- keys --
SELECT ad_id, array_agg(key) FROM ad_keys WHERE ad_id = ANY(%(ids)s::bigint[]) GROUP BY ad_id;

-- promote_captures --
-- A page that failed, and reads now, becomes the ad's last good one.
DELETE FROM captures c WHERE c.owner = ANY(%(ids)s::bigint[]) AND c.role = 'good'
  AND EXISTS (SELECT FROM captures f WHERE f.owner = c.owner AND f.role = 'failed');
UPDATE captures SET role = 'good' WHERE owner = ANY(%(ids)s::bigint[]) AND role = 'failed';

-- advance --
UPDATE backfills
SET cursor = %(cursor)s, done = done + %(done)s, total = greatest(total, done + %(done)s),
    changed = changed + %(changed)s, failed = failed + %(failed)s
WHERE id = %(id)s;

-- finish_replay --
UPDATE backfills SET finished_at = %(now)s, total = done WHERE id = %(id)s;

-- replay_failures --
SELECT s.name AS site, e.detail AS message, count(*) AS ads, min(a.url) AS url
FROM ad_events e JOIN ads a ON a.id = e.ad_id JOIN sites s ON s.id = a.site_id
WHERE e.what = %(event)s AND e.at >= %(since)s AND a.site_id = ANY(%(site_ids)s::integer[])
  AND a.first_seen >= %(starts)s AND a.first_seen < %(ends)s
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT %(limit)s;

-- lists --
SELECT l.id, l.site_id, l.url, l.problem,
       coalesce(l.progress->'backfills'->%(key)s = 'null', false) AS done,
       (l.progress->'backfills'->%(key)s->>'pages')::integer AS pages
FROM lists l WHERE l.site_id = ANY(%(site_ids)s::integer[]) AND l.active ORDER BY l.id;

-- end_scans --
-- From here on a crawl has a total, and waits only for the ads up to last_ad_id.
UPDATE backfills SET total = done, last_ad_id = (SELECT last_value FROM ad_ids) WHERE id = %(id)s RETURNING *;

-- downloads --
SELECT site_id, count(*) AS ads, sum(attempts) AS attempts FROM downloads
WHERE site_id = ANY(%(site_ids)s::integer[]) AND ad_id <= coalesce(%(last)s::bigint, 9223372036854775807)
GROUP BY site_id ORDER BY site_id;

-- finish_crawl --
UPDATE backfills b SET finished_at = %(now)s, total = done, (changed, failed) = (
    SELECT count(*) FILTER (WHERE a.state = 'live' AND (c.classified->>'posted_at')::timestamptz >= b.starts
                              AND (c.classified->>'posted_at')::timestamptz < b.ends),
           count(*) FILTER (WHERE a.state = 'set_aside' OR EXISTS (SELECT FROM downloads WHERE ad_id = a.id))
    FROM ads a LEFT JOIN contents c ON c.ad_id = a.id
    WHERE a.id > b.cursor AND a.site_id = ANY(%(site_ids)s::integer[]) AND (a.backlog OR a.state = 'live'))
WHERE id = %(id)s AND finished_at IS NULL;

-- crawl_failures --
SELECT s.name AS site, coalesce(a.reason, 'not downloaded yet') AS message, count(*) AS ads, min(a.url) AS url
FROM ads a JOIN sites s ON s.id = a.site_id
WHERE a.id > %(after)s AND a.site_id = ANY(%(site_ids)s::integer[]) AND a.backlog
  AND (a.state = 'set_aside' OR EXISTS (SELECT FROM downloads WHERE ad_id = a.id))
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT %(limit)s;

-- host_waits --
-- The longest back-off and the longest Crawl-delay among the hosts of these sites.
SELECT greatest(max(h.paused_until) - %(now)s, interval '0') AS pause,
       make_interval(secs => coalesce(max(h.crawl_delay), 0)) AS delay
FROM site_hosts sh JOIN hosts h ON h.id = sh.host_id WHERE sh.site_id = ANY(%(site_ids)s::integer[]);

-- add_error --
DELETE FROM backfill_errors WHERE at < %(now)s - interval '24 hours';
INSERT INTO backfill_errors SELECT code, %(now)s, %(message)s FROM regions WHERE code = %(region)s;
