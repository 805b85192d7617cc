-- entries --
SELECT id FROM crawldb WHERE id = ANY(%(keys)s::bigint[]);

-- lists --
SELECT l.*, coalesce((l.progress->>'reached_end')::boolean, false) AS reached_end
FROM lists l JOIN sites s ON s.id = l.site_id WHERE s.region = %(region)s AND l.active;

-- linking_pages --
SELECT a.url FROM (SELECT source FROM links WHERE target = %(key)s LIMIT 3) l JOIN ads a ON a.id = l.source ORDER BY a.id;

-- events --
SELECT at, what, detail FROM ad_events WHERE ad_id = %(id)s ORDER BY id;

-- progress --
SELECT (SELECT priority FROM downloads WHERE ad_id = %(id)s) AS download,
       (SELECT searchable_at FROM arrivals WHERE ad_id = %(id)s) AS searchable_at,
       (SELECT fields->>'title' FROM contents WHERE ad_id = %(id)s) AS title,
       (SELECT l.url FROM listings x JOIN lists l ON l.id = x.list_id WHERE x.ad_id = %(id)s
        ORDER BY x.first_seen LIMIT 1) AS list_url,
       ARRAY(SELECT url FROM ads WHERE copy_of = %(id)s AND state = 'live' ORDER BY id LIMIT 20) AS copies,
       CASE WHEN EXISTS (SELECT FROM work WHERE region = %(region)s AND queue = 'classify' AND ad_id = %(id)s) THEN 'classify'
            WHEN EXISTS (SELECT FROM work WHERE region = %(region)s AND queue = 'write_urls' AND ad_id = %(id)s) THEN 'write_urls'
            WHEN EXISTS (SELECT FROM url_entries WHERE region = %(region)s AND ad_id = %(id)s) THEN 'inject'
            WHEN EXISTS (SELECT FROM work WHERE region = %(region)s AND queue = 'index' AND ad_id = %(id)s) THEN 'index'
            ELSE (SELECT min(CASE state WHEN 'built' THEN 'dedup' ELSE 'merge_index' END) FROM batches
                  WHERE region = %(region)s AND %(id)s = ANY(ad_ids)) END AS step;

-- removal --
SELECT ad_id, reason, held FROM removals WHERE ad_id = %(id)s;

-- site_name --
SELECT name FROM sites WHERE id = %(id)s;

-- paused_until --
SELECT paused_until FROM hosts WHERE name = %(host)s AND paused_until > %(now)s;

-- known_keys --
SELECT key FROM ad_keys WHERE key = ANY(%(keys)s::bigint[]) UNION SELECT id FROM crawldb WHERE id = ANY(%(keys)s::bigint[]);
