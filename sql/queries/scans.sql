-- due --
-- A site that is failing waits for its turn, even with a sweep under way.
SELECT id FROM sites s
WHERE region = %(region)s AND kind = 'board' AND enabled AND file_problem IS NULL
  AND (coalesce(scan_due, 'epoch') <= %(now)s
       OR scan_failures = 0 AND (sweep_open OR least(coalesce(sweep_started, 'epoch') + sweep, sweep_due, reread_at) <= %(now)s)
       OR id IN (SELECT coalesce(site_id, s.id) FROM backfills
                 WHERE region = %(region)s AND mode = 'crawl' AND finished_at IS NULL))
ORDER BY id;

-- first_urls --
SELECT DISTINCT ON (s.id) s.id, l.url FROM sites s JOIN lists l ON l.site_id = s.id AND l.active
WHERE s.region = %(region)s AND s.enabled AND s.file_problem IS NULL ORDER BY s.id, l.id;

-- outcomes --
-- Of the sites whose lists have all been tried since they fell due.
SELECT s.id AS site_id, s.scan, s.scan_due AS due, s.scan_wait AS wait, s.scan_failures AS failures,
       s.trouble_since, bool_and(l.problem IS NOT NULL AND l.tried_at IS DISTINCT FROM (l.progress->>'head_at')::timestamptz) AS failed,
       bool_and(coalesce((l.progress->>'short')::boolean, false)) AS short,
       bool_or(l.progress->'gaps' <> '[]' OR l.progress->>'unfinished_head' IS NOT NULL OR l.problem IS NOT NULL) AS unfinished
FROM sites s JOIN lists l ON l.site_id = s.id AND l.active
WHERE s.id = ANY(%(site_ids)s::integer[])
GROUP BY s.id
HAVING bool_and(coalesce(l.tried_at >= least(s.scan_due, %(since)s), false)) AND max(l.tried_at) >= %(since)s;

-- plan --
UPDATE sites s SET (scan_due, scan_wait, scan_failures, short) = (r.due, make_interval(secs => r.wait_s), r.failures, r.short)
FROM json_to_recordset(%(rows)s) AS r(site_id integer, due timestamptz, wait_s float8, failures integer, short boolean)
WHERE s.id = r.site_id AND (s.scan_due, s.scan_failures, s.short) IS DISTINCT FROM (r.due, r.failures, r.short);

-- make_all_due --
UPDATE sites SET scan_due = NULL WHERE region = %(region)s AND scan_due IS NOT NULL;
