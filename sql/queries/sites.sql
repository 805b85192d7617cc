-- regions --
SELECT * FROM regions ORDER BY code;

-- region --
SELECT * FROM regions WHERE code = %(region)s;

-- save_region --
INSERT INTO regions (code, first_seen, freshness, every, tolerate)
VALUES (%(region)s, %(now)s, %(freshness)s, %(every)s, %(tolerate)s)
ON CONFLICT (code) DO UPDATE
SET freshness = excluded.freshness, every = excluded.every, tolerate = excluded.tolerate, file_problem = NULL;

-- region_broken --
INSERT INTO regions (code, first_seen, freshness, every, file_problem)
VALUES (%(region)s, %(now)s, %(freshness)s, %(every)s, %(problem)s)
ON CONFLICT (code) DO UPDATE SET file_problem = excluded.file_problem
WHERE regions.file_problem IS DISTINCT FROM excluded.file_problem;

-- of_region --
SELECT id, name, kind, enabled, file_problem, missing, definition, applied, url_rules, reranked, searchable, recorded,
       key_name, renamed, nullif(learned_params, '{}') AS learned_params, has_pages, date_part('epoch', delay) AS delay_s, connections,
       (SELECT json_build_array(selectors, patch) FROM repairs WHERE site_id = sites.id AND in_use) AS repair
FROM sites WHERE region = %(region)s ORDER BY name;

-- save --
-- A site that was never defined has no ads, so there is nothing to apply.
INSERT INTO sites AS s (region, name, first_seen, kind, enabled, priority, delay, connections, definition, applied,
                        url_rules, has_pages, sweep, recheck, unlisted, max_age, recorded, stamp, origins, domains, scan, system)
SELECT %(region)s, name, %(now)s, kind, enabled, priority, make_interval(secs => delay_s), connections,
       definition, definition, url_rules, has_pages, make_interval(secs => sweep_s), make_interval(secs => recheck_s),
       make_interval(secs => unlisted_s), make_interval(secs => max_age_s), recorded, stamp, origins, domains,
       make_interval(secs => scan_s), system
FROM json_to_recordset(%(rows)s) AS r(name text, kind text, enabled boolean, priority integer, delay_s float8,
                                      connections integer, definition text, url_rules text, has_pages boolean,
                                      sweep_s float8, recheck_s float8, unlisted_s float8, max_age_s float8, recorded text,
                                      stamp text[], origins text[], domains text[], scan_s float8, system text)
ORDER BY name
ON CONFLICT (region, name) DO UPDATE
SET (kind, enabled, priority, delay, connections, definition, file_problem, missing, has_pages, sweep, recheck, unlisted,
     max_age, recorded)
  = (excluded.kind, excluded.enabled, excluded.priority, excluded.delay, excluded.connections, excluded.definition, NULL,
     false, excluded.has_pages, excluded.sweep, excluded.recheck, excluded.unlisted, excluded.max_age, excluded.recorded),
    (stamp, origins, domains, scan, scan_due) = (excluded.stamp, excluded.origins, excluded.domains, excluded.scan, NULL),
    system = excluded.system,
    applied = coalesce(s.applied, excluded.applied), url_rules = coalesce(s.url_rules, excluded.url_rules),
    reranked = s.reranked OR (s.priority, s.enabled, s.missing) <> (excluded.priority, excluded.enabled, false)
RETURNING name, id;

-- broken --
INSERT INTO sites AS s (region, name, first_seen, file_problem, missing)
SELECT %(region)s, name, %(now)s, problem, missing FROM json_to_recordset(%(rows)s) AS r(name text, problem text, missing boolean)
ON CONFLICT (region, name) DO UPDATE
SET file_problem = excluded.file_problem, missing = excluded.missing, reranked = s.reranked OR s.missing <> excluded.missing;

-- unpace --
UPDATE site_hosts SET paced = false WHERE site_id = ANY(%(ids)s::integer[]);

-- save_lists --
UPDATE lists SET active = false WHERE site_id = ANY(%(ids)s::integer[]);
INSERT INTO lists (site_id, key, url)
SELECT DISTINCT ON (site_id, key) * FROM json_to_recordset(%(rows)s) AS r(site_id integer, key bigint, url text)
ON CONFLICT (site_id, key) DO UPDATE SET active = true;

-- regroup --
INSERT INTO work (region, queue, ad_id)
SELECT %(region)s, 'index', id FROM ads a
WHERE site_id = %(id)s AND (copy_of IS NOT NULL OR EXISTS (SELECT FROM ads c WHERE c.copy_of = a.id))
ON CONFLICT DO NOTHING;
UPDATE sites SET reranked = false WHERE id = %(id)s;

-- note --
INSERT INTO site_notes (site_id, kind, at, message, ad_id)
SELECT DISTINCT ON (site_id, kind) *
FROM json_to_recordset(%(rows)s) AS r(site_id integer, kind text, at timestamptz, message text, ad_id bigint)
ON CONFLICT (site_id, kind) DO UPDATE SET at = excluded.at, message = excluded.message, ad_id = excluded.ad_id;

-- filled_since --
SELECT true FROM site_counts
WHERE site_id = %(site_id)s AND step = 'linkpage' AND at > %(since)s AND counts ? %(count)s LIMIT 1;

-- start_rechecks --
-- For the ads of a site that had `linkpage: false`.
UPDATE crawldb c SET due = coalesce(fetched_at + %(recheck)s, %(now)s)
WHERE site_id = %(site_id)s AND due IS NULL AND (SELECT state FROM ads WHERE id = c.ad_id) IN ('live', 'set_aside');

-- count_unmatched --
INSERT INTO unmatched (site_id, field, value, ads, last_at)
SELECT site_id, field, left(value, 200), count(*), max(at)
FROM json_to_recordset(%(rows)s) AS r(site_id integer, field text, value text, at timestamptz) GROUP BY 1, 2, 3
ON CONFLICT (site_id, field, value) DO UPDATE SET ads = unmatched.ads + excluded.ads, last_at = excluded.last_at;

-- clear --
-- After its ads.
DELETE FROM captures c USING lists l WHERE l.site_id = %(id)s AND c.owner = l.id AND c.role IN ('scan', 'trouble', 'walk');
WITH gone AS (DELETE FROM crawldb WHERE site_id = %(id)s RETURNING id),
dropped AS (DELETE FROM captures c USING gone WHERE c.owner = gone.id AND c.role = 'entry' RETURNING segment_id)
UPDATE segments SET changed_at = 'epoch' WHERE id IN (SELECT segment_id FROM dropped) AND state = 'sealed';
DELETE FROM fetch_list WHERE site_id = %(id)s;

-- delete --
-- After clear.
DELETE FROM seed_files WHERE region = %(region)s;
DELETE FROM sites WHERE id = %(id)s;

-- delete_batches --
DELETE FROM batches WHERE region = %(region)s;

-- delete_region --
DELETE FROM regions WHERE code = %(region)s;

-- notice --
INSERT INTO regions (code, first_seen, freshness, every) VALUES (%(region)s, %(now)s, %(freshness)s, %(every)s)
ON CONFLICT DO NOTHING;
INSERT INTO sites (region, name, first_seen, kind, enabled)
SELECT %(region)s, name, %(now)s, kind, enabled FROM json_to_recordset(%(rows)s) AS r(name text, kind text, enabled boolean)
ORDER BY name
ON CONFLICT DO NOTHING;

-- drop_undefined --
DELETE FROM sites WHERE id = ANY(%(ids)s::integer[]) AND definition IS NULL;

-- drop_undefined_region --
DELETE FROM regions r WHERE code = %(region)s AND collection IS NULL
  AND NOT EXISTS (SELECT FROM sites WHERE region = r.code AND definition IS NOT NULL);

-- applied --
UPDATE sites SET applied = %(definition)s, url_rules = %(url_rules)s WHERE id = %(id)s;

-- defined_regions --
SELECT code FROM regions r WHERE EXISTS (SELECT FROM sites WHERE region = r.code AND definition IS NOT NULL);

-- rename --
DELETE FROM sites WHERE region = %(region)s AND name = %(name)s AND definition IS NULL;
DELETE FROM alert_states WHERE region = %(region)s AND site = %(name)s;
UPDATE alert_states SET site = %(name)s WHERE region = %(region)s AND site = (SELECT name FROM sites WHERE id = %(id)s);
UPDATE sites SET name = %(name)s, key_name = coalesce(key_name, name), renamed = true WHERE id = %(id)s;

-- separate_keys --
UPDATE sites SET key_name = name || '/' || id WHERE id = ANY(%(ids)s::integer[]);

-- index_renamed --
INSERT INTO work (region, queue, ad_id)
SELECT %(region)s, 'index', id FROM ads WHERE site_id = %(id)s AND state = 'live' AND entry_id IS NOT NULL
ON CONFLICT DO NOTHING;
UPDATE sites SET renamed = false WHERE id = %(id)s;

-- sightings --
WITH seen AS MATERIALIZED (
    SELECT s.id AS site_id, s.learned_params <> '{}' AS has_learned, a.*
    FROM sites s, LATERAL (SELECT id, url, first_seen, content_hash, board_id, state FROM ads
                           WHERE site_id BETWEEN s.id AND s.id ORDER BY site_id DESC, id DESC LIMIT %(latest)s) a
    WHERE s.id = ANY(%(site_ids)s::integer[]) AND s.kind = 'board'
      AND a.content_hash IS NOT NULL AND a.board_id IS NULL AND a.state <> 'merged' AND strpos(a.url, '?') > 0)
SELECT site_id, url, first_seen, content_hash, (SELECT fields->>'title' FROM contents WHERE ad_id = seen.id) AS title
FROM seen
WHERE has_learned OR site_id IN (SELECT site_id FROM seen GROUP BY site_id, split_part(url, '?', 1), content_hash
                                 HAVING count(*) > 1)
ORDER BY site_id, id;

-- save_learned_params --
-- Without its stamp, the site is recorded anew.
UPDATE sites SET learned_params = %(names)s::text[], stamp = NULL, recorded = NULL WHERE id = %(id)s;

-- stamps --
SELECT name, array_to_string(stamp, '|') FROM sites
WHERE region = %(region)s AND stamp IS NOT NULL AND file_problem IS NULL;

-- save_times --
UPDATE sites s SET stamp[1] = r.times FROM json_to_recordset(%(rows)s) AS r(name text, times text)
WHERE s.region = %(region)s AND s.name = r.name AND s.stamp[1] <> r.times;

-- origins --
SELECT id, origins, domains FROM sites WHERE region = %(region)s AND origins IS NOT NULL ORDER BY name = 'seeds', name;
