-- load --
SELECT * FROM crawldb WHERE id = ANY(%(ids)s::bigint[]);

-- insert --
INSERT INTO crawldb SELECT * FROM json_populate_recordset(NULL::crawldb, %(rows)s);

-- update --
-- Every column but id and site_id, which never change.
UPDATE crawldb t
SET (host_id, url, ad_id, due, fetched_at, modified_at, failing_since, score, interval_s, status, hops, retries,
     http_status, fixed_interval, reason, barred, signature, etag, last_modified, metadata)
  = (r.host_id, r.url, r.ad_id, r.due, r.fetched_at, r.modified_at, r.failing_since, r.score, r.interval_s, r.status,
     r.hops, r.retries, r.http_status, r.fixed_interval, r.reason, r.barred, r.signature, r.etag,
     r.last_modified, r.metadata)
FROM json_populate_recordset(NULL::crawldb, %(rows)s) r WHERE t.id = r.id;

-- hurry --
-- An ad that is wanted first stays so.
UPDATE crawldb c SET due = least(c.due, r.due), etag = NULL, last_modified = NULL
FROM json_to_recordset(%(rows)s) AS r(id bigint, due timestamptz) WHERE c.id = r.id;

-- retire --
UPDATE crawldb SET due = NULL, status = 3 WHERE id = ANY(%(ids)s::bigint[]);

-- write_urls --
WITH taken AS (DELETE FROM validators WHERE ad_id = ANY(%(ids)s::bigint[]) RETURNING *)
INSERT INTO url_entries (region, ad_id, url, metadata)
SELECT %(region)s, a.id, a.url, jsonb_strip_nulls(jsonb_build_object('etag', v.etag, 'last_modified', v.last_modified))
FROM ads a LEFT JOIN taken v ON v.ad_id = a.id
WHERE a.id = ANY(%(ids)s::bigint[])
ON CONFLICT (region, ad_id) DO UPDATE SET url = excluded.url, metadata = url_entries.metadata || excluded.metadata
RETURNING (SELECT site_id FROM ads WHERE id = url_entries.ad_id);

-- has_url_entries --
SELECT ad_id FROM url_entries WHERE region = %(region)s AND ad_id > %(after)s ORDER BY ad_id LIMIT 1;

-- take_url_entries --
DELETE FROM url_entries WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM url_entries WHERE region = %(region)s AND ad_id > %(after)s ORDER BY ad_id LIMIT %(limit)s))
RETURNING ad_id, url, metadata->>'etag' AS etag, metadata->>'last_modified' AS last_modified;

-- seed_digests --
SELECT name, digest FROM seed_files WHERE region = %(region)s;

-- save_seed_digest --
INSERT INTO seed_files VALUES (%(region)s, %(name)s, %(digest)s)
ON CONFLICT (region, name) DO UPDATE SET digest = excluded.digest;

-- add_seed_origins --
INSERT INTO seed_origins SELECT %(site_id)s, unnest(%(origins)s::text[]) ON CONFLICT DO NOTHING;

-- seed_origins --
SELECT origin FROM seed_origins WHERE site_id = %(site_id)s;

-- start_seeds --
CREATE TEMP TABLE IF NOT EXISTS seeds (
    site_id integer, host_id integer, id bigint, url text,
    score real, interval_s double precision, fixed_interval boolean, metadata jsonb
) ON COMMIT DELETE ROWS;

-- copy_seeds --
COPY seeds FROM STDIN;

-- inject_seeds --
WITH added AS (
    INSERT INTO crawldb (id, site_id, host_id, url, due, score, interval_s, fixed_interval, metadata)
    SELECT id, site_id, host_id, url, 'epoch', score, interval_s, fixed_interval, metadata FROM seeds ORDER BY id
    ON CONFLICT (id) DO NOTHING
    RETURNING site_id)
SELECT site_id, count(*) FROM added GROUP BY 1;

-- promote_seeds --
-- A known URL that becomes a seed keeps its fetch state, and is one hop from a seed.
UPDATE crawldb SET hops = 1, due = coalesce(due, 'epoch')
WHERE id = ANY(ARRAY(SELECT id FROM seeds)) AND hops > 1
RETURNING id, site_id;

-- overwrite_seeds --
UPDATE crawldb c
SET due = 'epoch', status = 1, retries = 0, failing_since = NULL, reason = NULL, barred = false, signature = NULL, etag = NULL,
    last_modified = NULL, fetched_at = NULL, modified_at = NULL, http_status = NULL, score = s.score,
    interval_s = s.interval_s, fixed_interval = s.fixed_interval, metadata = s.metadata
FROM seeds s WHERE c.id = s.id;

-- shorten_paths --
-- These entries came closer to a seed, so the pages that they link or give way to did too.
UPDATE crawldb c
SET hops = p.hops, due = CASE WHEN p.hops <= %(depth)s THEN coalesce(c.due, 'epoch') ELSE c.due END
FROM (SELECT target, min(hops) AS hops
      FROM (SELECT l.target, p.hops + 1 AS hops
            FROM crawldb p JOIN links l ON l.source = p.ad_id WHERE p.id = ANY(%(ids)s::bigint[])
            UNION ALL
            SELECT r.target, p.hops
            FROM crawldb p JOIN referrals r ON r.entry_id = p.id WHERE p.id = ANY(%(ids)s::bigint[])) onward
      GROUP BY 1) p
WHERE c.id = p.target AND c.site_id = %(site_id)s AND c.hops > p.hops
RETURNING c.id;

-- referral --
SELECT target FROM referrals WHERE entry_id = %(id)s;

-- save_referrals --
-- A row without a target ends its referral.
WITH given AS (
    SELECT * FROM json_to_recordset(%(rows)s) AS r(entry_id bigint, target bigint, site_id integer, canonical boolean)),
ended AS (DELETE FROM referrals WHERE entry_id = ANY(ARRAY(SELECT entry_id FROM given WHERE target IS NULL)))
INSERT INTO referrals SELECT * FROM given WHERE target IS NOT NULL
ON CONFLICT (entry_id) DO UPDATE SET target = excluded.target, canonical = excluded.canonical;

-- recall_referrers --
-- These entries have no document to offer, so the pages that gave way to them as canonical are fetched again.
WITH RECURSIVE behind AS (
    SELECT entry_id, canonical FROM referrals WHERE target = ANY(%(ids)s::bigint[])
    UNION
    SELECT r.entry_id, r.canonical FROM behind b JOIN referrals r ON r.target = b.entry_id WHERE NOT b.canonical)
UPDATE crawldb SET due = 'epoch' WHERE id = ANY(ARRAY(SELECT entry_id FROM behind WHERE canonical)) AND due IS NOT NULL;

-- scopes --
SELECT * FROM link_scopes WHERE site_id = ANY(%(site_ids)s::integer[]);

-- save_scope --
INSERT INTO link_scopes VALUES (%(site_id)s, %(scope)s, %(after)s)
ON CONFLICT (site_id) DO UPDATE SET scope = excluded.scope, reread_after = excluded.reread_after;

-- retry_out_of_scope --
-- Redirects that were not followed, and URLs that were not requested.
UPDATE crawldb c SET due = 'epoch'
WHERE site_id = %(site_id)s AND due > 'epoch' AND fetched_at IS NOT NULL
  AND (http_status IS NULL OR status IN (4, 5) AND NOT EXISTS (SELECT FROM referrals WHERE entry_id = c.id));

-- apply_depth --
UPDATE crawldb SET due = CASE WHEN hops <= %(depth)s THEN 'epoch'::timestamptz END
WHERE site_id = %(site_id)s AND (due IS NULL) = (hops <= %(depth)s);

-- apply_recheck --
UPDATE crawldb SET due = fetched_at + %(recheck)s
WHERE site_id = %(site_id)s AND interval_s IS NULL AND due > fetched_at + %(recheck)s;

-- due_hosts --
SELECT sh.site_id, sh.host_id, h.crawl_delay
FROM site_hosts sh JOIN hosts h ON h.id = sh.host_id,
     LATERAL (SELECT FROM crawldb c WHERE c.site_id = sh.site_id AND c.host_id = sh.host_id AND c.due <= %(now)s
              ORDER BY due LIMIT 1) d
WHERE sh.site_id = ANY(%(site_ids)s::integer[]);

-- clear_fetch_list --
DELETE FROM fetch_list WHERE site_id = ANY(%(site_ids)s::integer[]);

-- generate --
-- Per host: the best of those due at once, and of the `window` longest overdue. Each is one index range.
-- A board's ad that has yet to arrive goes before rechecks, however overdue those are.
-- An entry whose URL is that of an ad with an entry of its own would be due for ever, so it goes.
WITH picked AS (
    SELECT c.id, queue.site_id, queue.host_id, c.rank,
           CASE WHEN c.ad_id IS NULL THEN (
               SELECT a.entry_id <> c.id FROM ad_keys k JOIN ads a ON a.id = k.ad_id WHERE k.key = c.id) END AS spare
    FROM json_to_recordset(%(rows)s) AS queue(site_id integer, host_id integer, cap integer, "window" integer, scored boolean),
         LATERAL (
             SELECT id, ad_id, score,
                    row_number() OVER (ORDER BY CASE WHEN queue.scored THEN score END DESC, due > 'epoch',
                                                modified_at IS NOT NULL AND NOT queue.scored, due, hops) AS rank
             FROM ((SELECT id, ad_id, score, due, hops, modified_at FROM crawldb
                    WHERE site_id = queue.site_id AND host_id = queue.host_id AND due = 'epoch'
                    ORDER BY score DESC LIMIT queue.cap)
                   UNION
                   (SELECT id, ad_id, score, due, hops, modified_at FROM crawldb
                    WHERE site_id = queue.site_id AND host_id = queue.host_id AND due > 'epoch' AND due <= %(now)s
                      AND fetched_at IS NOT NULL AND modified_at IS NULL AND NOT queue.scored
                    ORDER BY due LIMIT queue.cap)
                   UNION
                   (SELECT id, ad_id, score, due, hops, modified_at FROM crawldb
                    WHERE site_id = queue.site_id AND host_id = queue.host_id AND due > 'epoch' AND due <= %(now)s
                    ORDER BY due LIMIT queue."window")) due
             ORDER BY rank LIMIT queue.cap) c
    ORDER BY CASE WHEN %(by_score)s THEN c.score END DESC, c.rank
    LIMIT %(limit)s),
dropped AS (DELETE FROM crawldb WHERE id = ANY(ARRAY(SELECT id FROM picked WHERE spare))),
listed AS (
    INSERT INTO fetch_list (entry_id, site_id, host_id, rank)
    SELECT id, site_id, host_id, rank FROM picked WHERE spare IS NOT TRUE
    RETURNING site_id)
SELECT site_id, count(*) FROM listed GROUP BY 1;

-- host_queues --
-- Ads that have left their list first, and then whichever site has waited longest for a turn.
SELECT sh.site_id, sh.host_id, h.name AS host, (c.due IS DISTINCT FROM 'epoch' OR c.ad_id IS NULL)::integer AS priority
FROM site_hosts sh JOIN hosts h ON h.id = sh.host_id,
     LATERAL (SELECT entry_id FROM fetch_list f WHERE f.site_id = sh.site_id AND f.host_id = sh.host_id ORDER BY rank LIMIT 1) f
     LEFT JOIN LATERAL (SELECT due, ad_id FROM crawldb WHERE id = f.entry_id LIMIT 1) c ON true
WHERE sh.site_id = ANY(%(site_ids)s::integer[]) AND sh.host_id %% %(workers)s = %(worker)s
ORDER BY 4, greatest(sh.fetched_at, c.due);

-- next --
-- A seed that a list has found meanwhile is linkpage's to download.
SELECT f.rank, c.id, c.ad_id, c.status, c.score, c.retries, c.interval_s, c.etag, c.last_modified, c.hops,
       coalesce(a.fetch_url, a.link, c.url) AS url, coalesce(a.url, c.url) AS shown_url, coalesce(a.listed, '{}') AS listed,
       a.state IS NOT DISTINCT FROM 'live' AS is_live,
       a.missed_at IS NOT NULL AS unlisted, (c.due IS DISTINCT FROM 'epoch' OR c.ad_id IS NULL)::integer AS priority,
       c.due <= %(now)s AND (c.ad_id IS NOT NULL OR NOT EXISTS (SELECT FROM ad_keys WHERE key = c.id)) AS wanted
FROM (SELECT * FROM fetch_list WHERE site_id = %(site_id)s AND host_id = %(host_id)s AND rank > %(after)s
      ORDER BY rank LIMIT %(limit)s) f
JOIN crawldb c ON c.id = f.entry_id
LEFT JOIN ads a ON a.id = c.ad_id
ORDER BY f.rank;

-- fetched --
DELETE FROM fetch_list WHERE entry_id = ANY(%(ids)s::bigint[]);

-- waiting --
SELECT count(*) FROM crawldb WHERE site_id = ANY(%(site_ids)s::integer[]) AND status = 1 AND due <= %(now)s;

-- entries_of_ads --
SELECT entry_id FROM ads WHERE id = ANY(%(ids)s::bigint[]) AND entry_id IS NOT NULL;

-- hosts_of_broken_sites --
SELECT h.name AS host, s.name AS site
FROM sites s JOIN site_hosts sh ON sh.site_id = s.id AND sh.paced JOIN hosts h ON h.id = sh.host_id
WHERE s.region = %(region)s AND s.name = ANY(%(names)s::text[]);
