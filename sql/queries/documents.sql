-- load --
-- With ad_keys in the join, a planner that has no statistics yet would read that table whole for each ad.
SELECT a.id, a.url, a.link, a.board_id, a.site_id, (SELECT name FROM sites WHERE id = a.site_id) AS site,
       a.first_seen, a.fetched_at,
       a.revision, a.sent_revision, a.state = 'live' AND a.copy_of IS NULL AND c.fields IS NOT NULL AS wanted,
       c.fields, c.description, c.classified,
       ARRAY(SELECT DISTINCT unnest(l.anchors)
             FROM unnest(ARRAY(SELECT key FROM ad_keys WHERE ad_id = a.id)) AS k(key),
                  LATERAL (SELECT anchors FROM links WHERE target = k.key OFFSET 0) l
             ORDER BY 1 LIMIT 200) AS anchors,
       ARRAY(SELECT ARRAY[url, link, board_id] FROM ads d WHERE d.copy_of = a.id AND d.state = 'live'
             ORDER BY url LIMIT 1000) AS copies
FROM ads a LEFT JOIN LATERAL (SELECT * FROM contents WHERE ad_id = a.id OFFSET 0) c ON true
WHERE a.id = ANY(%(ids)s::bigint[]);

-- belonging --
-- Of these ids, the ads that the region's collection holds on record, or ought to hold.
SELECT id, sent_revision FROM ads
WHERE id = ANY(%(ids)s::bigint[]) AND site_id = ANY(%(site_ids)s::integer[])
  AND (sent_revision IS NOT NULL OR (state = 'live' AND copy_of IS NULL AND revision > 0));

-- searchable --
SELECT coalesce(sum(searchable), 0) AS documents, coalesce(sum(revisions), 0)::bigint AS revisions FROM sites WHERE region = %(region)s;

-- recount --
UPDATE sites s SET (searchable, revisions) = (SELECT count(sent_revision), coalesce(sum(sent_revision), 0) FROM ads WHERE site_id = s.id)
WHERE region = %(region)s;

-- set_collection --
UPDATE regions SET collection = %(collection)s, next_collection = NULL, filled_to = 0 WHERE code = %(region)s;

-- collections --
SELECT code, collection FROM regions WHERE collection IS NOT NULL ORDER BY code;

-- installation --
SELECT id FROM installation;

-- sent --
SELECT id, sent_revision FROM ads
WHERE id > %(after)s AND site_id = ANY(%(site_ids)s::integer[]) AND sent_revision IS NOT NULL ORDER BY id LIMIT %(limit)s;

-- set_next_collection --
UPDATE regions SET next_collection = %(collection)s, filled_to = %(filled_to)s WHERE code = %(region)s;

-- settings --
SELECT publishing FROM regions WHERE code = %(region)s;

-- change_settings --
-- A live ad that is not on record may be on its way to Solr, so it is queued too.
UPDATE regions SET publishing = %(settings)s WHERE code = %(region)s;
INSERT INTO work (region, queue, ad_id)
SELECT %(region)s, 'resend', a.id FROM ads a JOIN sites s ON s.id = a.site_id
WHERE s.region = %(region)s AND a.state = 'live' AND a.copy_of IS NULL AND a.revision > 0
ON CONFLICT DO NOTHING;

-- closed --
SELECT a.id, a.closed_at FROM ads a
WHERE a.id > %(after)s AND a.site_id = ANY(ARRAY(SELECT id FROM sites WHERE region = %(region)s))
  AND a.state = 'closed' AND a.sent_revision IS NULL AND a.cause IS DISTINCT FROM 'blocked'
  AND EXISTS (SELECT FROM contents WHERE ad_id = a.id AND a.classified_at IS NOT NULL OFFSET 0)
ORDER BY a.id LIMIT %(limit)s;
