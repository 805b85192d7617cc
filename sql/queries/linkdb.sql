-- add_outlinks --
INSERT INTO outlinks (region, ad_id, links)
SELECT DISTINCT ON (ad_id) * FROM json_to_recordset(%(rows)s) AS r(region text, ad_id bigint, links text)
ON CONFLICT (region, ad_id) DO UPDATE SET links = excluded.links;

-- has_outlinks --
SELECT ad_id FROM outlinks WHERE region = %(region)s AND ad_id > %(after)s ORDER BY ad_id LIMIT 1;

-- take_outlinks --
DELETE FROM outlinks WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM outlinks WHERE region = %(region)s AND ad_id > %(after)s ORDER BY ad_id LIMIT %(limit)s))
RETURNING ad_id, links, (SELECT site_id FROM ads WHERE id = outlinks.ad_id),
          (SELECT url FROM ads WHERE id = outlinks.ad_id);

-- of_sources --
SELECT source, target, anchors FROM links WHERE source = ANY(%(ids)s::bigint[]);

-- drop_sources --
WITH dropped AS (DELETE FROM links WHERE source = ANY(%(ids)s::bigint[]) RETURNING target),
counted AS (SELECT target, count(*) AS n FROM dropped GROUP BY 1),
emptied AS (DELETE FROM link_targets t USING counted c
            WHERE t.key = ANY(ARRAY(SELECT target FROM counted)) AND t.key = c.target AND t.inlinks <= c.n)
UPDATE link_targets t SET inlinks = inlinks - c.n FROM counted c
WHERE t.key = ANY(ARRAY(SELECT target FROM counted)) AND t.key = c.target AND t.inlinks > c.n;

-- inlink_counts --
SELECT key, inlinks FROM link_targets WHERE key = ANY(%(keys)s::bigint[]);

-- save_targets --
INSERT INTO link_targets (key, inlinks, region, url)
SELECT key, inlinks, %(region)s, url FROM json_to_recordset(%(rows)s) AS r(key bigint, inlinks integer, url text)
ON CONFLICT (key) DO UPDATE SET inlinks = excluded.inlinks;

-- add_links --
INSERT INTO links (target, source, anchors)
SELECT * FROM json_to_recordset(%(rows)s) AS r(target bigint, source bigint, anchors text[]);

-- indexed_targets --
SELECT k.key, a.id, s.kind FROM ad_keys k JOIN ads a ON a.id = k.ad_id JOIN sites s ON s.id = a.site_id
WHERE k.key = ANY(%(keys)s::bigint[]) AND a.sent_revision IS NOT NULL;

-- anchors --
SELECT t.key, ARRAY(SELECT DISTINCT unnest(anchors) FROM links WHERE target = t.key ORDER BY 1) AS anchors
FROM unnest(%(keys)s::bigint[]) AS t(key);
