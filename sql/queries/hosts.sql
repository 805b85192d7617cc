-- add --
INSERT INTO hosts (name)
SELECT name FROM unnest(%(names)s::text[]) AS name
WHERE NOT EXISTS (SELECT FROM hosts h WHERE h.name = name.name)
ORDER BY name
ON CONFLICT DO NOTHING;

-- ids --
SELECT name, id FROM hosts WHERE name = ANY(%(names)s::text[]);

-- use --
INSERT INTO site_hosts (site_id, host_id)
SELECT r.site_id, r.host_id FROM json_to_recordset(%(rows)s) AS r(site_id integer, host_id integer)
WHERE NOT EXISTS (SELECT FROM site_hosts s WHERE s.site_id = r.site_id AND s.host_id = r.host_id AND s.paced)
ORDER BY 1, 2
ON CONFLICT (site_id, host_id) DO UPDATE SET paced = true;

-- try_own --
-- Two-key advisory locks: (1718383464, host) owns a host; (1718383465, host), shared, asks for it.
SELECT pg_try_advisory_lock(1718383464, %(id)s);

-- ask --
SELECT pg_advisory_lock_shared(1718383465, %(id)s);

-- stop_asking --
SELECT pg_advisory_unlock_shared(1718383465, %(id)s);

-- asked_for --
SELECT DISTINCT objid::integer FROM pg_locks
WHERE locktype = 'advisory' AND classid = 1718383465 AND objsubid = 2 AND pid <> pg_backend_pid()
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

-- take --
-- A dead owner's last request is unknown, so it counts as made just now.
UPDATE hosts h
SET owned = true, last_request_at = CASE WHEN owned THEN clock_timestamp() ELSE last_request_at END
FROM (SELECT coalesce(extract(epoch FROM max(s.delay)), 0)::float8 AS delay, min(s.connections) AS connections
      FROM site_hosts sh JOIN sites s ON s.id = sh.site_id
      WHERE sh.host_id = %(id)s AND sh.paced AND s.enabled) AS pace
WHERE h.id = %(id)s
RETURNING extract(epoch FROM clock_timestamp() - h.last_request_at)::float8 AS idle_s,
          h.crawl_delay, h.paused_until, h.failures, pace.delay, pace.connections;

-- pause --
-- The host may have changed hands since the request, so a pause is only ever lengthened.
UPDATE hosts SET paused_until = greatest(paused_until, %(paused_until)s), failures = %(failures)s WHERE id = %(id)s;

-- give_back --
UPDATE hosts
SET owned = false, last_request_at = clock_timestamp() - make_interval(secs => %(idle_s)s),
    crawl_delay = %(crawl_delay)s, paused_until = greatest(paused_until, %(paused_until)s), failures = %(failures)s
WHERE id = %(id)s;

-- disown --
SELECT pg_advisory_unlock(1718383464, %(id)s);

-- robots --
SELECT body, fetched_at FROM robots WHERE origin = %(origin)s;

-- save_robots --
INSERT INTO robots (origin, body, fetched_at) VALUES (%(origin)s, %(body)s, %(now)s)
ON CONFLICT (origin) DO UPDATE SET body = excluded.body, fetched_at = excluded.fetched_at;

-- users --
SELECT site_id FROM site_hosts WHERE host_id = %(id)s AND paced;

-- standing --
SELECT CASE WHEN NOT EXISTS (SELECT FROM site_hosts sh JOIN sites o ON o.id = sh.site_id
                             WHERE sh.host_id = %(id)s AND sh.paced AND o.enabled AND NOT o.missing AND o.id <> s.id) THEN 'alone'
            WHEN s.scan_failures > 0 THEN 'failing'
            WHEN EXISTS (SELECT FROM lists WHERE site_id = s.id AND scanned_at IS NOT NULL) THEN 'healthy'
            ELSE 'new' END
FROM sites s WHERE s.id = %(site_id)s;

-- note_turns --
UPDATE site_hosts sh
SET downloaded_at = CASE WHEN %(step)s = 'linkpage' THEN r.at ELSE downloaded_at END,
    fetched_at = CASE WHEN %(step)s = 'fetch' THEN r.at ELSE fetched_at END
FROM json_to_recordset(%(rows)s) AS r(site_id integer, host_id integer, at timestamptz)
WHERE (sh.site_id, sh.host_id) = (r.site_id, r.host_id);
