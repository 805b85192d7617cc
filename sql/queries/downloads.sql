-- add --
INSERT INTO downloads (ad_id, site_id, host_id, priority)
SELECT * FROM json_to_recordset(%(rows)s) AS r(ad_id bigint, site_id integer, host_id integer, priority smallint)
ON CONFLICT (ad_id) DO UPDATE SET host_id = excluded.host_id, priority = least(downloads.priority, excluded.priority);

-- host_queues --
-- The most urgent first, and then whichever has waited longest for a turn.
SELECT sh.site_id, sh.host_id, h.name AS host, d.priority
FROM site_hosts sh JOIN hosts h ON h.id = sh.host_id,
     LATERAL (SELECT priority, ad_id FROM downloads d WHERE d.site_id = sh.site_id AND d.host_id = sh.host_id
              ORDER BY priority, attempts, ad_id LIMIT 1) d
WHERE sh.site_id = ANY(%(site_ids)s::integer[]) AND sh.host_id %% %(workers)s = %(worker)s
ORDER BY d.priority, greatest(sh.downloaded_at, coalesce((SELECT unseen_at FROM arrivals WHERE ad_id = d.ad_id), 'epoch')), d.ad_id;

-- next --
-- Keyed on (priority, attempts, ad id), so an ad that failed goes behind those not yet tried.
SELECT d.priority, d.attempts, d.ad_id, coalesce(a.fetch_url, a.link) AS url, a.url AS shown_url, a.listed
FROM (SELECT * FROM downloads
      WHERE site_id = %(site_id)s AND host_id = %(host_id)s AND priority <= %(lowest)s
        AND (priority, attempts, ad_id) > (%(priority)s::smallint, %(attempts)s::smallint, %(ad_id)s::bigint)
      ORDER BY priority, attempts, ad_id LIMIT %(limit)s) d
JOIN ads a ON a.id = d.ad_id
ORDER BY 1, 2, 3;

-- failed --
UPDATE downloads SET attempts = attempts + 1 WHERE ad_id = ANY(%(ids)s::bigint[]);

-- done --
DELETE FROM downloads WHERE ad_id = ANY(%(ids)s::bigint[]);

-- keep_validators --
INSERT INTO validators SELECT * FROM json_populate_recordset(NULL::validators, %(rows)s)
ON CONFLICT (ad_id) DO UPDATE SET etag = excluded.etag, last_modified = excluded.last_modified;
