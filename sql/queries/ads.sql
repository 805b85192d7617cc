-- load --
SELECT * FROM ads WHERE id = ANY(%(ids)s::bigint[]);

-- insert --
INSERT INTO ads SELECT * FROM json_populate_recordset(NULL::ads, %(rows)s);

-- update --
-- Every column but id, site_id and first_seen, which never change.
UPDATE ads t
SET (state, cause, reason, url, link, backlog, fetch_url, board_id, backfill_id, listed, listed_hash, listed_at,
     hurried_at, absent, entry_id, fetched_at, http_status, content_hash, classified_at, valid_through,
     closed_at, failures, copy_of, revision, sent_revision, merged_at, missed_at, held_until)
  = (r.state, r.cause, r.reason, r.url, r.link, r.backlog, r.fetch_url, r.board_id, r.backfill_id, r.listed,
     r.listed_hash, r.listed_at, r.hurried_at, r.absent, r.entry_id, r.fetched_at, r.http_status,
     r.content_hash, r.classified_at, r.valid_through, r.closed_at, r.failures, r.copy_of, r.revision,
     r.sent_revision, r.merged_at, r.missed_at, r.held_until)
FROM json_populate_recordset(NULL::ads, %(rows)s) r WHERE t.id = r.id;

-- reserve_ids --
SELECT nextval('ad_ids') FROM generate_series(1, %(count)s);

-- by_keys --
SELECT key, ad_id FROM ad_keys WHERE key = ANY(%(keys)s::bigint[]);

-- save_keys --
INSERT INTO ad_keys SELECT * FROM json_populate_recordset(NULL::ad_keys, %(rows)s)
ON CONFLICT (key) DO UPDATE SET ad_id = excluded.ad_id;

-- take_classified --
DELETE FROM contents WHERE ad_id = ANY(%(ids)s::bigint[]) RETURNING ad_id, classified;

-- copy_contents --
COPY contents (ad_id, fields, description, read_at, classified) FROM STDIN;

-- contents --
SELECT ad_id, fields, description, read_at, classified FROM contents WHERE ad_id = ANY(%(ids)s::bigint[]);

-- save_classified --
UPDATE contents c SET classified = r.classified
FROM json_to_recordset(%(rows)s) AS r(ad_id bigint, classified jsonb) WHERE c.ad_id = r.ad_id;

-- add_events --
INSERT INTO ad_events (ad_id, at, what, detail)
SELECT ad_id, %(now)s, what, detail FROM json_to_recordset(%(rows)s) AS r(ad_id bigint, what text, detail text);
DELETE FROM ad_events e
USING (SELECT r.ad_id, (SELECT id FROM ad_events WHERE ad_id = r.ad_id ORDER BY id DESC OFFSET %(kept)s LIMIT 1) AS newest
       FROM json_to_recordset(%(rows)s) AS r(ad_id bigint)) old
WHERE e.ad_id = old.ad_id AND e.id <= old.newest;

-- add_arrivals --
INSERT INTO arrivals (ad_id, site_id, unseen_at)
SELECT * FROM json_to_recordset(%(rows)s) AS r(ad_id bigint, site_id integer, unseen_at timestamptz);

-- settle --
UPDATE arrivals SET settled_at = %(now)s WHERE ad_id = ANY(%(ids)s::bigint[]) AND settled_at IS NULL;
DELETE FROM downloads WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM removals WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM work WHERE region = %(region)s AND queue = 'classify' AND ad_id = ANY(%(ids)s::bigint[]);

-- enqueue --
INSERT INTO work (region, queue, ad_id) SELECT %(region)s, %(queue)s, unnest(%(ids)s::bigint[]) ON CONFLICT DO NOTHING;

-- is_queued --
SELECT ad_id FROM work WHERE region = %(region)s AND queue = %(queue)s AND ad_id > %(after)s ORDER BY ad_id LIMIT 1;

-- take --
DELETE FROM work WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM work WHERE region = %(region)s AND queue = %(queue)s AND ad_id > %(after)s
    ORDER BY ad_id LIMIT %(limit)s))
RETURNING ad_id;

-- hand_over --
-- The younger of two rows for one ad hands its keys and listings to the older.
UPDATE ad_keys k SET ad_id = r.kept
FROM json_to_recordset(%(rows)s) AS r(kept bigint, dropped bigint) WHERE k.ad_id = r.dropped;
WITH moved AS (
    DELETE FROM listings l USING json_to_recordset(%(rows)s) AS r(kept bigint, dropped bigint) WHERE l.ad_id = r.dropped
    RETURNING r.kept, l.list_id, l.first_seen, l.sweep_no)
INSERT INTO listings (ad_id, list_id, first_seen, sweep_no)
SELECT kept, list_id, min(first_seen), max(sweep_no) FROM moved GROUP BY 1, 2
ON CONFLICT (ad_id, list_id) DO UPDATE SET sweep_no = greatest(listings.sweep_no, excluded.sweep_no);

-- of_site --
SELECT id FROM ads
WHERE site_id = %(site_id)s AND id > %(after)s AND (%(states)s::text[] IS NULL OR state = ANY(%(states)s::text[]))
ORDER BY id LIMIT %(limit)s;

-- expired --
-- An edit that is still to be classified may have put the date off.
SELECT id FROM ads a WHERE site_id = ANY(%(site_ids)s::integer[]) AND valid_through <= %(now)s
  AND NOT EXISTS (SELECT FROM work WHERE region = %(region)s AND queue = 'classify' AND ad_id = a.id OFFSET 0)
LIMIT %(limit)s;

-- past_retention --
-- Incomplete sweeps count here, or a list that `depth` cuts would keep every ad that it ever showed.
SELECT id, absent OR NOT EXISTS (
    SELECT FROM listings
    WHERE ad_id = a.id AND sweep_no >= (SELECT swept_no - 1 FROM sites WHERE id = a.site_id)) AS unlisted
FROM ads a
WHERE site_id = ANY(%(site_ids)s::integer[]) AND closed_at <= %(before)s AND sent_revision IS NULL
  AND NOT EXISTS (SELECT FROM sketches WHERE ad_id = a.id)
LIMIT %(limit)s;

-- drop_pages --
WITH dropped AS (
    DELETE FROM captures WHERE owner = ANY(%(ids)s::bigint[]) AND role IN ('good', 'failed', 'list') RETURNING segment_id)
UPDATE segments SET changed_at = 'epoch' WHERE id IN (SELECT segment_id FROM dropped) AND state = 'sealed';
DELETE FROM outlinks WHERE region = %(region)s AND ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM contents WHERE ad_id = ANY(%(ids)s::bigint[]);

-- delete --
-- After drop_pages.
DELETE FROM bands b USING (SELECT ad_id, unnest(bands) AS band FROM sketches WHERE ad_id = ANY(%(ids)s::bigint[])) s
WHERE b.band = s.band AND b.ad_id = s.ad_id;
DELETE FROM sketches WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM ad_keys WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM listings WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM arrivals WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM ad_events WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM downloads WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM validators WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM removals WHERE ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM url_entries WHERE region = %(region)s AND ad_id = ANY(%(ids)s::bigint[]);
DELETE FROM work WHERE region = %(region)s AND queue IN ('classify', 'write_urls', 'index', 'anchors', 'resend')
  AND ad_id = ANY(%(ids)s::bigint[]);
WITH gone AS (DELETE FROM ads WHERE id = ANY(%(ids)s::bigint[]) RETURNING id, entry_id)
UPDATE crawldb c SET ad_id = NULL FROM gone WHERE c.id = gone.entry_id AND c.ad_id = gone.id;

-- delete_entries --
-- Before delete. The entry of a seed or a link crawl stays while it is due.
DELETE FROM crawldb c USING ads a
WHERE a.id = ANY(%(ids)s::bigint[]) AND c.id = a.entry_id AND c.ad_id = a.id
  AND (c.due IS NULL OR EXISTS (SELECT FROM listings WHERE ad_id = a.id OFFSET 0));

-- any_unchallenged --
-- A live ad that no recheck has called gone.
SELECT true FROM ads a WHERE site_id = %(site_id)s AND state = 'live'
  AND NOT EXISTS (SELECT FROM removals WHERE ad_id = a.id OFFSET 0)
ORDER BY id DESC LIMIT 1;

-- queue_if_grouped --
INSERT INTO work (region, queue, ad_id)
SELECT (SELECT region FROM sites WHERE id = a.site_id), 'index', id FROM ads a
WHERE id = ANY(%(ids)s::bigint[]) AND (copy_of IS NOT NULL OR EXISTS (SELECT FROM ads c WHERE c.copy_of = a.id OFFSET 0))
ON CONFLICT DO NOTHING;
