-- all --
SELECT *, (SELECT count(*) FROM blocked_ads WHERE block_id = b.id) AS ads FROM blocks b ORDER BY id;

-- standing --
SELECT * FROM blocks WHERE lifted_at IS NULL AND (region IS NULL OR region = %(region)s) ORDER BY id;

-- add --
-- The same block again goes on from where it was stopped, or gains `erase`.
WITH same AS (
    UPDATE blocks SET erase = erase OR %(erase)s, finished = false, terms = ARRAY(SELECT DISTINCT unnest(terms || %(terms)s::text[]))
    WHERE lifted_at IS NULL AND (kind, value, reason) = (%(kind)s, %(value)s, %(reason)s) AND region IS NOT DISTINCT FROM %(region)s
    RETURNING *),
added AS (INSERT INTO blocks (id, kind, value, terms, region, reason, erase, who, at) OVERRIDING SYSTEM VALUE
          SELECT coalesce(%(id)s, nextval(pg_get_serial_sequence('blocks', 'id'))), %(kind)s, %(value)s, %(terms)s::text[],
                 %(region)s, %(reason)s, %(erase)s, %(who)s, %(now)s
          WHERE NOT EXISTS (SELECT FROM same) RETURNING *)
SELECT * FROM same UNION ALL SELECT * FROM added LIMIT 1;

-- finish --
UPDATE blocks SET finished = true WHERE id = %(id)s;

-- lift --
UPDATE blocks SET lifted_at = coalesce(lifted_at, %(now)s), lifted_by = coalesce(lifted_by, %(who)s) WHERE id = %(id)s;

-- mark --
INSERT INTO blocked_ads (block_id, ad_id, site_id, job, text)
SELECT DISTINCT ON (block_id, ad_id) * FROM json_to_recordset(%(rows)s)
    AS r(block_id integer, ad_id bigint, site_id integer, job bigint, text bigint)
ON CONFLICT (ad_id, block_id) DO UPDATE
SET job = coalesce(excluded.job, blocked_ads.job), text = coalesce(excluded.text, blocked_ads.text);

-- unmark --
DELETE FROM blocked_ads WHERE block_id = %(id)s AND ad_id = ANY(%(ids)s::bigint[]);

-- of_jobs --
SELECT * FROM blocked_ads WHERE job = ANY(%(jobs)s::bigint[]) AND block_id = ANY(%(block_ids)s::integer[]);

-- of_ads --
SELECT DISTINCT ON (m.ad_id) m.ad_id, b.id FROM blocked_ads m JOIN blocks b ON b.id = m.block_id
WHERE m.ad_id = ANY(%(ids)s::bigint[]) AND b.lifted_at IS NULL ORDER BY m.ad_id, b.id;

-- marked --
SELECT m.ad_id FROM blocked_ads m JOIN sites s ON s.id = m.site_id WHERE m.block_id = %(id)s AND s.region = %(region)s ORDER BY 1;

-- suspects --
SELECT a.id, a.site_id, a.url, a.link, a.board_id, a.sent_revision IS NOT NULL AS searchable,
       coalesce(c.fields, a.listed) AS fields, c.description, coalesce(c.classified, '{}') AS classified
FROM ads a LEFT JOIN LATERAL (SELECT * FROM contents WHERE ad_id = a.id OFFSET 0) c ON true
WHERE a.id = ANY(%(ids)s::bigint[]) AND a.state <> 'merged';

-- names --
SELECT a.id, coalesce(c.fields, a.listed)->>'title' AS title, coalesce(c.fields, a.listed)->>'company' AS company,
       c.classified->>'company_code' AS company_code, a.url, a.link, a.board_id
FROM ads a LEFT JOIN LATERAL (SELECT fields, classified FROM contents WHERE ad_id = a.id OFFSET 0) c ON true
WHERE a.id > %(after)s AND a.site_id = ANY(ARRAY(SELECT id FROM sites WHERE region = %(region)s))
ORDER BY a.id LIMIT %(limit)s;

-- with_pages --
SELECT id FROM sites WHERE region = %(region)s AND has_pages;

-- trial_id --
SELECT pg_backend_pid();

-- reread_feeds --
UPDATE lists SET progress = jsonb_set(progress, '{feed,reader}', '0')
WHERE site_id = ANY(%(site_ids)s::integer[]) AND jsonb_typeof(progress->'feed') = 'object';
