-- join_cycle --
INSERT INTO cycles (region, name, started_at) VALUES (%(region)s, %(name)s, %(now)s)
ON CONFLICT (region, name) DO UPDATE SET name = excluded.name
RETURNING id, started_at;

-- start_step --
INSERT INTO step_runs (cycle_id, step, started_at) VALUES (%(cycle_id)s, %(step)s, %(now)s) RETURNING id;

-- finish_step --
UPDATE step_runs SET seconds = %(seconds)s, counts = %(counts)s, error = %(error)s WHERE id = %(id)s;

-- add_site_counts --
INSERT INTO site_counts (site_id, step, at, counts)
SELECT site_id, %(step)s, %(now)s, counts FROM json_to_recordset(%(rows)s) AS r(site_id integer, counts jsonb);

-- prune --
DELETE FROM cycles WHERE region = %(region)s AND started_at < %(runs_before)s;
DELETE FROM site_counts
WHERE site_id = ANY(%(site_ids)s::integer[]) AND step = ANY(%(steps)s::text[]) AND at < %(runs_before)s;
DELETE FROM unmatched WHERE site_id = ANY(%(site_ids)s::integer[]) AND last_at < %(runs_before)s;
DELETE FROM arrivals WHERE site_id = ANY(%(site_ids)s::integer[]) AND settled_at < %(lags_before)s;
DELETE FROM backfills WHERE region = %(region)s AND finished_at < %(lags_before)s;

-- backlog --
-- Work that another cycle could do now: null where there is none, else a value that changes as it gets done.
-- Sweeps and rechecks count only if they were pending at the start, and new ads only up to `arrived_by`.
WITH queue AS (
    SELECT sh.site_id, sh.host_id FROM site_hosts sh JOIN hosts h ON h.id = sh.host_id
    WHERE sh.site_id = ANY(%(site_ids)s::integer[]) AND h.failures < %(failures)s
      AND coalesce(h.paused_until, 'epoch') < %(now)s + %(longest_wait)s),
list AS (
    SELECT l.*, l.progress->'sweep' AS sweep, coalesce(s.scan_due, 'epoch') <= %(since)s AS is_due,
           s.sweep_open AND s.sweep_started <= %(first_cycle_end)s
               AND (l.progress->>'sweep_no')::integer IS DISTINCT FROM s.sweep_no AS sweep_to_begin
    FROM lists l JOIN sites s ON s.id = l.site_id WHERE l.site_id = ANY(%(site_ids)s::integer[]) AND l.active)
SELECT
    (SELECT sum(w.ad_id) FROM work w JOIN ads a ON a.id = w.ad_id
     WHERE w.region = %(region)s AND w.queue IN ('classify', 'write_urls', 'index', 'resend')
       AND (a.backlog OR a.first_seen <= %(arrived_by)s)) AS queued,
    (SELECT sum(u.ad_id) FROM url_entries u JOIN ads a ON a.id = u.ad_id
     WHERE u.region = %(region)s AND (a.backlog OR a.first_seen <= %(arrived_by)s)) AS written,
    (SELECT min(id) FROM batches WHERE region = %(region)s) AS batches,
    (SELECT regroup_after FROM regions WHERE code = %(region)s) AS regrouping,
    (SELECT sum(cursor + done) FROM backfills WHERE region = %(region)s AND finished_at IS NULL) AS backfills,
    (SELECT sum(coalesce((b.value->>'pages')::integer, -1)) FROM list, jsonb_each(progress->'backfills') b
     WHERE b.key::integer IN (SELECT id FROM backfills WHERE finished_at IS NULL)) AS backfill_pages,
    (SELECT sum(id) FROM list
     WHERE problem IS NULL AND (scanned_at IS NULL OR sweep_to_begin OR (is_due AND coalesce(tried_at, 'epoch') < %(since)s))) AS unread,
    (SELECT sum((gap->>'pages')::integer) FROM list, jsonb_array_elements(progress->'gaps') gap
     WHERE problem IS NULL AND (gap->>'since')::timestamptz <= %(arrived_by)s) AS gaps,
    (SELECT sum((sweep->>'pages')::integer + (sweep->>'errors')::integer) FROM list
     WHERE ((sweep->>'since')::timestamptz <= %(first_cycle_end)s
            OR (swept_at IS NULL AND progress->>'load_failures' = '0'))
       AND (problem IS NULL OR sweep->>'failures' = '0'
            OR (problem_kind IN ('network', 'http') AND (progress->>'head_at')::timestamptz = tried_at))) AS sweeps,
    (SELECT sum(id) FROM list
     WHERE problem IS NULL AND (progress->>'unfinished_head')::timestamptz <= %(arrived_by)s) AS heads,
    (SELECT sum(d.ad_id + d.attempts) FROM queue JOIN downloads d USING (site_id, host_id)
     WHERE d.priority > 0 OR (SELECT first_seen FROM ads WHERE id = d.ad_id) <= %(arrived_by)s) AS downloads,
    (SELECT sum(c.id) FROM queue JOIN crawldb c USING (site_id, host_id)
     WHERE c.due <= %(since)s AND coalesce(c.fetched_at, 'epoch') < %(since)s) AS due;

-- checkpoints --
-- A Web-Harvest run that is cut short gets further without finishing a page of its scan.
SELECT count(*) FROM lists l JOIN captures c ON c.owner = l.id AND c.role = 'walk'
WHERE l.site_id = ANY(%(site_ids)s::integer[]);

-- longest_wait --
-- Until the slowest host may be asked again.
SELECT coalesce(max(greatest(s.delay, make_interval(secs => h.crawl_delay),
                             CASE WHEN h.paused_until < %(now)s + %(longest_wait)s THEN h.paused_until - %(now)s END)), '0')
FROM sites s JOIN site_hosts sh ON sh.site_id = s.id JOIN hosts h ON h.id = sh.host_id
WHERE s.id = ANY(%(site_ids)s::integer[]);

-- end_run --
-- A run that is cleared later keeps the times of its first go.
UPDATE cycles SET run_began = %(now)s - %(took)s, run_ended = %(now)s
WHERE region = %(region)s AND name = %(name)s AND run_ended IS NULL;
