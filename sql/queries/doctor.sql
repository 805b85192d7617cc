-- server --
SELECT current_setting('server_version') AS version, pg_database_size(current_database()) AS bytes,
       (SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend') AS connections,
       current_setting('max_connections')::integer AS max_connections;

-- segments --
-- Newest first. One that is not sealed should have no capture, so it comes up only if it has.
SELECT * FROM (SELECT id, name, state, bytes, sha256, EXISTS (SELECT FROM captures WHERE segment_id = s.id) AS needed
               FROM segments s WHERE region = %(region)s) s
WHERE state = 'sealed' OR needed ORDER BY id DESC;

-- ads --
SELECT count(sent_revision) AS documents, coalesce(sum(sent_revision), 0)::bigint AS revisions
FROM ads WHERE site_id IN (SELECT id FROM sites WHERE region = %(region)s);

-- oldest_batch --
SELECT min(created_at) FROM batches WHERE region = %(region)s;
