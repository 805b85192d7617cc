-- pending --
SELECT DISTINCT m.ad_id, m.site_id FROM blocked_ads m
WHERE m.block_id = ANY(%(block_ids)s::integer[]) AND NOT m.erased
  AND (SELECT region FROM sites WHERE id = m.site_id) = %(region)s;

-- sites --
SELECT s.id FROM sites s
WHERE s.region = %(region)s
  AND EXISTS (SELECT FROM blocked_ads WHERE block_id = ANY(%(block_ids)s::integer[]) AND site_id = s.id);

-- by_keys --
SELECT k.key, k.ad_id FROM ad_keys k
WHERE k.key = ANY(%(keys)s::bigint[])
  AND EXISTS (SELECT FROM blocked_ads WHERE ad_id = k.ad_id AND block_id = ANY(%(block_ids)s::integer[]) OFFSET 0);

-- doubt_all --
UPDATE segments SET scrubbed = false WHERE region = %(region)s AND scrubbed;

-- doubt_those_of --
UPDATE segments SET scrubbed = false
WHERE scrubbed AND id = ANY(ARRAY(
    SELECT segment_id FROM captures WHERE owner = ANY(%(ids)s::bigint[]) AND role IN ('good', 'failed', 'list')));

-- doubted --
SELECT id, name, bytes, sha256 FROM segments WHERE region = %(region)s AND state = 'sealed' AND NOT scrubbed ORDER BY id;

-- uses --
SELECT c.owner, c.role, c.start, c.length,
       EXISTS (SELECT FROM blocked_ads WHERE ad_id = a.id AND block_id = ANY(%(block_ids)s::integer[]) OFFSET 0) AS erased,
       a.id AS ad_id
FROM captures c,
     LATERAL (SELECT CASE WHEN c.role = 'entry' THEN (SELECT ad_id FROM crawldb WHERE id = c.owner)
                          WHEN c.role IN ('good', 'failed', 'list') THEN c.owner END AS id) a
WHERE c.segment_id = %(id)s ORDER BY c.owner, c.role, c.seq;

-- vouch --
UPDATE segments SET scrubbed = true WHERE id = %(id)s;

-- replace --
UPDATE captures c SET segment_id = %(new_id)s, start = r.start, length = r.length
FROM json_to_recordset(%(rows)s) AS r(old_start bigint, start bigint, length integer)
WHERE c.segment_id = %(old_id)s AND c.start = r.old_start;
DELETE FROM captures WHERE segment_id = %(old_id)s;
UPDATE segments SET state = 'retired', changed_at = %(now)s WHERE id = %(old_id)s;
UPDATE segments SET scrubbed = true WHERE id = %(new_id)s;

-- retired --
SELECT id, name FROM segments WHERE region = %(region)s AND (state = 'retired' OR (%(unsealed)s AND state = 'open'));

-- wipe --
-- Before the ads' contents go.
DELETE FROM unmatched u USING ads a JOIN contents c ON c.ad_id = a.id, jsonb_each_text(c.fields) f
WHERE a.id = ANY(%(ids)s::bigint[]) AND u.site_id = a.site_id AND u.value <> '' AND starts_with(btrim(f.value), u.value);
DELETE FROM site_notes WHERE ad_id = ANY(%(ids)s::bigint[]);
UPDATE ad_events SET detail = NULL WHERE ad_id = ANY(%(ids)s::bigint[]) AND what <> 'blocked';
UPDATE crawldb SET reason = NULL WHERE id = ANY(ARRAY(SELECT entry_id FROM ads WHERE id = ANY(%(ids)s::bigint[])));
-- A feed's row that shares its id has its title in its own.
UPDATE ads SET listed = '{}', board_id = CASE WHEN entry_id IS NULL THEN board_id ELSE split_part(board_id, ' | ', 1) END
WHERE id = ANY(%(ids)s::bigint[]);
UPDATE blocked_ads SET erased = true WHERE ad_id = ANY(%(ids)s::bigint[]);

-- drop_anchors --
UPDATE links SET anchors = '{}'
WHERE anchors <> '{}' AND target = ANY(ARRAY(
    SELECT key FROM ad_keys WHERE ad_id = ANY(ARRAY(
        SELECT ad_id FROM blocked_ads
        WHERE block_id = ANY(%(block_ids)s::integer[]) AND (SELECT region FROM sites WHERE id = site_id) = %(region)s))));

-- drop_mentions --
-- Outside the blocked ads: in anchor texts, which their targets publish, and in what was noted of ads that have changed.
WITH cleared AS (UPDATE links l SET anchors = ARRAY(SELECT one FROM unnest(anchors) one WHERE one !~* %(pattern)s)
                 WHERE array_to_string(anchors, ' ') ~* %(pattern)s
                   AND (SELECT region FROM link_targets WHERE key = l.target) = %(region)s RETURNING target)
INSERT INTO work (region, queue, ad_id)
SELECT DISTINCT %(region)s, 'anchors', ad_id FROM ad_keys JOIN cleared ON key = target ON CONFLICT DO NOTHING;
DELETE FROM unmatched WHERE value ~* %(pattern)s AND site_id IN (SELECT id FROM sites WHERE region = %(region)s);
DELETE FROM site_notes WHERE message ~* %(pattern)s AND site_id IN (SELECT id FROM sites WHERE region = %(region)s);
UPDATE ad_events e SET detail = NULL
WHERE what <> 'blocked' AND detail ~* %(pattern)s
  AND (SELECT s.region FROM ads a JOIN sites s ON s.id = a.site_id WHERE a.id = e.ad_id) = %(region)s;

-- drop_old_versions --
DELETE FROM feed_documents d
WHERE EXISTS (SELECT FROM feed WHERE ad_id = d.ad_id AND region = %(region)s)
  AND NOT EXISTS (SELECT FROM feed WHERE ad_id = d.ad_id AND digest = d.digest AND next_seq IS NULL)
  AND EXISTS (SELECT FROM json_each_text(doc) WHERE value ~* %(pattern)s);

-- keys_of_site --
SELECT key FROM ad_keys WHERE ad_id = ANY(ARRAY(
    SELECT ad_id FROM blocked_ads WHERE block_id = ANY(%(block_ids)s::integer[]) AND site_id = %(site_id)s));
