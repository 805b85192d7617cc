-- sites --
SELECT s.id, s.region, s.name, s.first_seen, ads.live, lists.unsorted, lists.stated, arrivals.ads AS arrived,
       lists.pages, s.scan_wait,
       (SELECT h.name FROM (SELECT host_id FROM crawldb c WHERE c.site_id = s.id LIMIT 1000) c JOIN hosts h ON h.id = c.host_id
        GROUP BY h.name ORDER BY count(*) DESC LIMIT 1) AS detail_host
FROM sites s
LEFT JOIN (SELECT site_id, count(*) AS live FROM ads WHERE state IN ('new', 'live') GROUP BY 1) ads ON ads.site_id = s.id,
LATERAL (SELECT bool_or(unsorted) AS unsorted,
                sum(coalesce(progress->'sweep'->>'total', progress->>'sweep_total')::bigint)::bigint AS stated,
                coalesce(sum((progress->>'swept_pages')::integer), 0) AS pages
         FROM lists l WHERE l.site_id = s.id AND l.active) lists,
LATERAL (SELECT (SELECT count(*) FROM arrivals a WHERE a.site_id = s.id AND a.settled_at > %(since)s)
              + (SELECT count(*) FROM arrivals a WHERE a.site_id = s.id AND a.settled_at IS NULL) AS ads) arrivals;

-- crawl_delays --
SELECT name, crawl_delay FROM hosts WHERE crawl_delay > 0;
