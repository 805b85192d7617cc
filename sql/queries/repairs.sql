-- of_sites --
SELECT * FROM repairs WHERE site_id = ANY(%(site_ids)s::integer[]);

-- unsettled --
SELECT r.* FROM repairs r JOIN sites s ON s.id = site_id
WHERE s.region = %(region)s AND patch IS NOT NULL AND r.settled IS DISTINCT FROM s.recorded;

-- mark_settled --
UPDATE repairs SET settled = (SELECT recorded FROM sites WHERE id = site_id) WHERE site_id = %(site_id)s;

-- note_attempt --
INSERT INTO repairs (site_id, tried_at, symptom, problem)
SELECT id, %(now)s, %(symptom)s, %(problem)s FROM sites WHERE id = %(site_id)s
ON CONFLICT (site_id) DO UPDATE SET (tried_at, symptom, problem) = (excluded.tried_at, excluded.symptom, excluded.problem);

-- save --
UPDATE repairs SET (proved_at, cause, selectors, patch, diff, evidence)
                 = (tried_at, %(cause)s, %(selectors)s, %(patch)s, %(diff)s, %(evidence)s)
WHERE site_id = %(site_id)s;

-- use --
-- The site is recorded anew, since a repair may change whether it has detail pages.
UPDATE repairs SET in_use = %(in_use)s WHERE site_id = %(site_id)s;
UPDATE sites SET recorded = NULL, scan_due = NULL, scan_failures = 0 WHERE id = %(site_id)s;

-- drop --
UPDATE repairs SET (proved_at, cause, selectors, patch, diff, evidence, in_use) = (NULL, NULL, NULL, NULL, NULL, NULL, false)
WHERE site_id = %(site_id)s;

-- drop_needless_offers --
UPDATE repairs r SET (proved_at, cause, selectors, patch, diff, evidence) = (NULL, NULL, NULL, NULL, NULL, NULL)
FROM sites s
WHERE s.id = r.site_id AND s.region = %(region)s AND patch IS NOT NULL AND NOT in_use
  AND (proved_at < %(before)s
       OR cause = 'list' AND NOT EXISTS (SELECT FROM lists WHERE site_id = s.id AND active AND problem IS NOT NULL));

-- known_ads --
-- Those that the list's first pages last showed, and the site's newest.
WITH wanted AS (
    (SELECT k.ad_id AS id FROM list_pages p, unnest(p.keys[:%(limit)s]) AS shown(key) JOIN ad_keys k USING (key)
     WHERE p.list_id = %(list_id)s AND p.page_no < 2 ORDER BY p.page_no LIMIT %(limit)s)
    UNION (SELECT id FROM ads WHERE site_id = %(site_id)s AND state = 'live' ORDER BY id DESC LIMIT %(limit)s))
SELECT a.link, a.fetch_url, a.board_id, a.listed, coalesce(a.fetched_at, a.first_seen) AS read_at,
       c.fields || jsonb_strip_nulls(jsonb_build_object('description', c.description)) AS fields,
       NOT a.absent AND EXISTS (SELECT FROM listings WHERE ad_id = a.id AND list_id = %(list_id)s) AS is_listed
FROM wanted JOIN ads a USING (id) JOIN contents c ON c.ad_id = a.id WHERE a.state = 'live' ORDER BY a.id DESC;

-- usual_fields --
WITH latest AS (
    SELECT c.fields FROM (SELECT id FROM ads WHERE site_id = %(site_id)s AND state = 'live' ORDER BY id DESC LIMIT 20) a
    JOIN contents c ON c.ad_id = a.id)
SELECT name FROM latest, jsonb_object_keys(fields) AS name
GROUP BY name HAVING count(*) = (SELECT count(*) FROM latest) AND count(*) > 1;

-- missed --
-- An ad is whole if it has every one of these fields. Those that were read after the last whole one were missed.
WITH live AS MATERIALIZED (
    SELECT a.id, a.first_seen, a.fetched_at, c.description IS NOT NULL AND c.fields ?& %(fields)s::text[] AS is_whole
    FROM ads a JOIN contents c ON c.ad_id = a.id WHERE a.site_id = %(site_id)s AND a.state = 'live'),
last_whole AS (
    SELECT coalesce(max(first_seen), '2000-01-02') AS seen, max(fetched_at) AS fetched FROM live WHERE is_whole)
SELECT (SELECT min(first_seen) FROM ads
        WHERE site_id = %(site_id)s
          AND (state = 'live' AND first_seen > seen OR cause = 'unreadable' AND state = 'set_aside' AND first_seen > seen - interval '1 day')
       ) AS since,
       ARRAY(SELECT id FROM live WHERE NOT is_whole AND first_seen <= seen AND fetched_at > fetched ORDER BY id) AS rechecked
FROM last_whole;
