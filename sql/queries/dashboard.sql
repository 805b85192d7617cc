-- first_arrival --
SELECT min((SELECT min(searchable_at) FROM arrivals a WHERE a.site_id = s.id)) FROM sites s;

-- first_ad --
SELECT min((SELECT first_seen FROM ads WHERE site_id BETWEEN s.id AND s.id ORDER BY site_id, id LIMIT 1))
FROM sites s WHERE region = %(region)s AND id = coalesce(%(site_id)s, id);

-- systems --
SELECT id, system FROM sites WHERE system IS NOT NULL;

-- site_of --
SELECT region, name FROM sites
WHERE id = CASE WHEN %(is_list)s THEN (SELECT site_id FROM lists WHERE id = %(owner)s::bigint)
                ELSE (SELECT site_id FROM ads WHERE id = %(owner)s) END;

-- lags --
-- Per region and slice of time. Many small sorts cost less than one of a week's arrivals.
-- `used` hops to each slice in which a site has any, so thousands of quiet sites cost one look each.
SELECT g.region, g.starts, l.ads, l.p[1] AS p50, l.p[2] AS p99
FROM (SELECT s.region, u.starts, array_agg(s.id) AS site_ids
      FROM sites s,
           LATERAL (WITH RECURSIVE used(starts) AS (
                        SELECT date_bin(%(slice)s, %(now)s - %(span)s, 'epoch')
                        UNION ALL
                        SELECT (SELECT date_bin(%(slice)s, min(searchable_at), 'epoch') FROM arrivals
                                WHERE site_id = s.id AND searchable_at BETWEEN starts + %(slice)s AND %(now)s)
                        FROM used WHERE starts IS NOT NULL)
                    SELECT starts FROM used WHERE starts > %(now)s - %(span)s) u
      WHERE s.id = coalesce(%(site_id)s, s.id) GROUP BY 1, 2) g,
     LATERAL (SELECT count(*) AS ads, percentile_disc(ARRAY[0.5, 0.99])
                     WITHIN GROUP (ORDER BY date_part('epoch', searchable_at - unseen_at)) AS p
              FROM arrivals WHERE site_id = ANY(g.site_ids) AND searchable_at >= g.starts
                AND searchable_at < g.starts + %(slice)s AND searchable_at <= %(now)s) l
ORDER BY 1, 2;

-- step_tries --
SELECT s.*, c.run_began, c.run_ended
FROM (SELECT * FROM cycles WHERE region = %(region)s AND NOT starts_with(name, 'backfill-')
      ORDER BY started_at DESC LIMIT %(limit)s) c,
     LATERAL (SELECT id, cycle_id, step, started_at, seconds, error FROM step_runs WHERE cycle_id = c.id OFFSET 0) s
ORDER BY c.id, s.started_at, s.id;

-- site_history --
SELECT date_bin(%(slice)s, c.at, 'epoch') AS starts, e.key AS name, sum(e.value::integer) AS total
FROM site_counts c, jsonb_each(c.counts) e
WHERE c.site_id = %(site_id)s AND c.step IN ('frontpage', 'linkpage', 'fetch')
  AND c.at >= date_bin(%(slice)s, %(now)s - %(span)s, 'epoch') + %(slice)s
  AND (e.key IN ('new', 'closed', 'requests', 'network_errors') OR starts_with(e.key, 'http_'))
GROUP BY 1, 2;

-- latest_ads --
SELECT url, coalesce((SELECT fields->>'title' FROM contents WHERE ad_id = a.id), listed->>'title') AS title, state, reason,
       first_seen, copy_of IS NOT NULL AS is_copy, sent_revision IS NOT NULL AS is_searchable
FROM ads a WHERE site_id BETWEEN %(site_id)s AND %(site_id)s ORDER BY site_id DESC, id DESC LIMIT %(limit)s;

-- day_counts --
SELECT s.id AS site_id, t.name, t.total
FROM unnest(%(site_ids)s::integer[]) AS s(id),
     LATERAL (SELECT e.key AS name, sum(e.value::integer) AS total
              FROM site_counts c, jsonb_each(c.counts) e
              WHERE c.site_id = s.id AND c.step IN ('frontpage', 'linkpage', 'fetch') AND c.at > %(now)s - interval '24 hours'
                AND (e.key IN ('new', 'closed', 'requests', 'network_errors') OR starts_with(e.key, 'http_'))
              GROUP BY 1) t;

-- queues --
WITH waiting AS (SELECT site_id, count(*) AS downloads FROM downloads GROUP BY 1),
loading AS (SELECT DISTINCT site_id FROM lists
            WHERE active AND swept_at IS NULL AND scanned_at IS NOT NULL AND progress->'sweep' <> 'null')
SELECT q.*, (SELECT avg(coalesce((counts->>'downloaded')::integer, 0))::float8
             FROM (SELECT counts FROM site_counts c WHERE c.site_id = q.id AND c.step = 'linkpage' ORDER BY at DESC LIMIT 3) c
            ) AS per_cycle
FROM (SELECT s.id, s.name AS site, coalesce(downloads, 0) AS downloads, loading.site_id IS NOT NULL AS loading,
             count(*) OVER () AS sites, coalesce(sum(downloads) OVER (), 0)::bigint AS all_downloads
      FROM waiting FULL JOIN loading USING (site_id) JOIN sites s ON s.id = site_id
      WHERE s.region = %(region)s ORDER BY 3 DESC, 2 LIMIT %(limit)s) q
ORDER BY downloads DESC, site;

-- unindexed --
SELECT (SELECT count(*) FROM work WHERE region = %(region)s AND queue IN ('classify', 'write_urls', 'index'))
     + (SELECT count(*) FROM url_entries WHERE region = %(region)s)
     + (SELECT coalesce(sum(cardinality(ad_ids)), 0) FROM batches WHERE region = %(region)s);

-- unmatched --
SELECT * FROM unmatched WHERE site_id = %(site_id)s ORDER BY ads DESC, field, value LIMIT %(limit)s OFFSET %(offset)s;

-- count_unmatched --
SELECT count(*) FROM unmatched WHERE site_id = %(site_id)s;

-- unmatched_in_region --
SELECT field, value, sum(ads) AS ads, max(last_at) AS last_at
FROM unmatched WHERE site_id IN (SELECT id FROM sites WHERE region = %(region)s)
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT %(limit)s;

-- backfill_errors --
SELECT DISTINCT ON (message) at, message FROM backfill_errors
WHERE region = %(region)s AND at > %(now)s - interval '24 hours' ORDER BY message, at DESC LIMIT 5;

-- backfills --
SELECT b.*, s.name AS site FROM backfills b LEFT JOIN sites s ON s.id = b.site_id
WHERE b.region = %(region)s AND coalesce(b.finished_at, 'infinity') > %(now)s - interval '24 hours'
ORDER BY b.finished_at DESC NULLS FIRST, b.id LIMIT 20;
