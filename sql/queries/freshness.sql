-- measures --
SELECT * FROM freshness_at(%(now)s) ORDER BY region, site;

-- heartbeat --
SELECT at FROM heartbeat;

-- latest_steps --
-- Each step's latest run. A step that is run by hand makes a cycle of its own, so one cycle is not enough.
-- The rounds of a backfill are no cycles: they run while the region is paused.
SELECT DISTINCT ON (r.code, s.step) r.code AS region, s.step, s.started_at, s.seconds, s.error,
       c.started_at AS cycle_started_at, c.id AS cycle_id
FROM regions r,
     LATERAL (SELECT id, started_at FROM cycles WHERE region = r.code AND NOT starts_with(name, 'backfill-')
              ORDER BY started_at DESC LIMIT 24) c,
     LATERAL (SELECT * FROM step_runs WHERE cycle_id = c.id OFFSET 0) s
ORDER BY r.code, s.step, s.id DESC;

-- lists --
-- Per site and kind of trouble: how many lists have it, and the stalest of them.
SELECT DISTINCT ON (site_id, trouble) site_id, trouble, id, url, problem, tried_at, scanned_at, swept_at,
       count(*) OVER (PARTITION BY site_id, trouble) AS lists
FROM lists,
     LATERAL (VALUES (CASE WHEN problem IS NOT NULL THEN coalesce(problem_kind, 'broken')
                           WHEN scanned_at IS NULL THEN 'unscanned'
                           WHEN progress->'gaps' <> '[]' THEN 'gap'
                           WHEN scanned_at < tried_at THEN 'gap'
                           ELSE 'none' END),
                     (CASE WHEN unsorted THEN 'unsorted' END)) AS t(trouble)
WHERE active AND trouble IS NOT NULL
ORDER BY site_id, trouble, CASE WHEN trouble = 'unsorted' THEN swept_at ELSE scanned_at END NULLS FIRST, id;

-- notes --
SELECT * FROM site_notes WHERE at > %(since)s ORDER BY at DESC;

-- held --
SELECT s.id, h.held FROM sites s,
       LATERAL (SELECT count(*) AS held FROM (SELECT FROM removals WHERE site_id = s.id AND held LIMIT %(cap)s) r) h
WHERE h.held > 0;

-- overdue --
SELECT count(*) FROM (
    SELECT FROM site_hosts sh,
           LATERAL (SELECT FROM crawldb c WHERE c.site_id = sh.site_id AND c.host_id = sh.host_id AND c.due <= %(before)s
                    ORDER BY due LIMIT %(cap)s) c
    WHERE sh.site_id = %(site_id)s LIMIT %(cap)s) due;

-- waiting --
-- The site's oldest new ads that are not settled.
SELECT count(*) AS ads, count(d.ad_id) AS downloads,
       (array_agg(a.reason ORDER BY w.unseen_at) FILTER (WHERE a.reason IS NOT NULL))[1] AS reason
FROM (SELECT ad_id, unseen_at FROM arrivals WHERE site_id = %(site_id)s AND settled_at IS NULL
      ORDER BY unseen_at LIMIT %(cap)s) w
LEFT JOIN LATERAL (SELECT reason FROM ads WHERE id = w.ad_id LIMIT 1) a ON true
LEFT JOIN LATERAL (SELECT ad_id FROM downloads WHERE ad_id = w.ad_id LIMIT 1) d ON true;

-- last_set_aside --
SELECT id, reason FROM ads
WHERE state = 'set_aside' AND id = ANY(
    ARRAY(SELECT ad_id FROM arrivals WHERE site_id = %(site_id)s AND settled_at IS NOT NULL ORDER BY settled_at DESC LIMIT 20)
    || ARRAY(SELECT id FROM ads WHERE site_id BETWEEN %(site_id)s AND %(site_id)s ORDER BY site_id DESC, id DESC LIMIT 40))
ORDER BY id DESC LIMIT 1;

-- last_without --
SELECT a.id
FROM (SELECT id FROM ads WHERE site_id BETWEEN %(site_id)s AND %(site_id)s ORDER BY site_id DESC, id DESC LIMIT 200) a,
     LATERAL (SELECT fields, description FROM contents WHERE ad_id = a.id LIMIT 1) c
WHERE CASE WHEN %(field)s = 'description' THEN c.description IS NULL ELSE NOT c.fields ? %(field)s END
ORDER BY a.id DESC LIMIT 1;

-- stored_role --
SELECT role FROM captures WHERE owner = %(owner)s AND role = ANY(%(roles)s::text[])
ORDER BY array_position(%(roles)s::text[], role) LIMIT 1;

-- extractions --
-- A sample of each site's history, newest first: its latest runs that extracted ads, and a few of earlier days.
-- Each has its Unix time as `at`.
SELECT s.id AS site_id, json_agg(c.counts || jsonb_build_object('at', ceil(date_part('epoch', c.at) * 1000) / 1000) ORDER BY c.at DESC) AS runs
FROM unnest(%(site_ids)s::integer[]) AS s(id),
     LATERAL (SELECT DISTINCT ON (c.at, c.step) c.at, c.counts
              FROM (VALUES (0, 30), (6, 6), (24, 6), (72, 6), (168, 6)) AS back(hours, runs),
                   LATERAL (SELECT at, step, counts FROM site_counts
                            WHERE site_id = s.id AND counts ? 'extracted' AND at <= %(now)s - back.hours * interval '1 hour'
                            ORDER BY at DESC LIMIT back.runs) c) c
GROUP BY s.id;

-- visits --
-- Likewise, the runs that asked for detail pages.
SELECT s.id AS site_id, json_agg(c.counts ORDER BY c.at DESC) AS runs
FROM unnest(%(site_ids)s::integer[]) AS s(id),
     LATERAL (SELECT DISTINCT ON (c.at, c.step) c.at, c.counts
              FROM (VALUES (0, 10), (24, 4)) AS back(hours, runs), unnest('{linkpage,fetch}'::text[]) AS steps(name),
                   LATERAL (SELECT at, step, counts FROM site_counts
                            WHERE site_id = s.id AND step = steps.name AND at <= %(now)s - back.hours * interval '1 hour'
                            ORDER BY at DESC LIMIT back.runs) c) c
GROUP BY s.id;

-- closing --
SELECT c.*, s.has_pages, s.learned_params FROM closing_at(%(now)s) c JOIN sites s ON s.id = c.site_id;
