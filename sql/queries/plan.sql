-- sites --
-- A sweep's pages are those beyond the quick scan that it continues.
SELECT s.id, s.region, s.name, s.first_seen, ads.live, lists.unsorted, lists.stated, arrivals.ads AS arrived,
       swept.pages AS sweep_pages, swept.sweeps,
       (SELECT h.name FROM (SELECT host_id FROM crawldb c WHERE c.site_id = s.id LIMIT 1000) c JOIN hosts h ON h.id = c.host_id
        GROUP BY h.name ORDER BY count(*) DESC LIMIT 1) AS detail_host
FROM sites s
LEFT JOIN (SELECT site_id, count(*) AS live FROM ads WHERE state IN ('new', 'live') GROUP BY 1) ads ON ads.site_id = s.id,
LATERAL (SELECT bool_or(unsorted) AS unsorted,
                sum(coalesce(progress->'sweep'->>'total', progress->>'sweep_total')::bigint)::bigint AS stated
         FROM lists l WHERE l.site_id = s.id AND l.active) lists,
LATERAL (SELECT (SELECT count(*) FROM arrivals a WHERE a.site_id = s.id AND a.settled_at > %(since)s)
              + (SELECT count(*) FROM arrivals a WHERE a.site_id = s.id AND a.settled_at IS NULL) AS ads) arrivals,
LATERAL (SELECT coalesce(sum((counts->>'sweep_pages')::integer), 0) AS pages,
                coalesce(sum(coalesce(counts->>'complete_sweeps', counts->>'incomplete_sweeps')::integer), 0) AS sweeps
         FROM site_counts c WHERE c.site_id = s.id AND c.step = 'frontpage' AND c.at > %(since)s) swept;

-- crawl_delays --
SELECT name, crawl_delay FROM hosts WHERE crawl_delay > 0;
