-- answered --
UPDATE sites SET answered_at = %(now)s WHERE id = ANY(%(site_ids)s::integer[]);

-- answered_since --
SELECT answered_at > %(since)s FROM sites WHERE id = %(site_id)s;

-- counted --
-- The ads that the list still shows; all of them, with no recent complete sweep.
SELECT a.id FROM unnest(%(ids)s::bigint[]) AS a(id), sites s
WHERE s.id = %(site_id)s
  AND (coalesce(s.complete_at, 'epoch') < %(since)s
       OR (SELECT max(sweep_no) FROM listings l WHERE l.ad_id = a.id) >= s.complete_no);

-- window --
SELECT recent_gone FROM sites WHERE id = %(site_id)s;

-- save_window --
UPDATE sites SET recent_gone = %(window)s::boolean[] WHERE id = %(site_id)s;

-- drop --
DELETE FROM removals WHERE ad_id = ANY(%(ids)s::bigint[]) RETURNING held;

-- count --
SELECT count(*) FROM (SELECT FROM removals WHERE site_id = %(site_id)s LIMIT %(limit)s) r;

-- add --
-- A held ad that says "gone" again is judged again, by what the site's other ads say now.
INSERT INTO removals (ad_id, site_id, at, reason)
SELECT ad_id, %(site_id)s, %(now)s, reason FROM json_to_recordset(%(rows)s) AS r(ad_id bigint, reason text)
ON CONFLICT (ad_id) DO UPDATE SET reason = excluded.reason, held = false;

-- hold --
-- The first hold brings the next sweep forward: if the ads have left the list, that settles it.
UPDATE sites SET sweep_started = NULL
WHERE id = %(site_id)s AND NOT sweep_open
  AND (SELECT min(at) FROM removals WHERE site_id = %(site_id)s) > sweep_started;
WITH held AS (UPDATE removals SET held = true WHERE site_id = %(site_id)s AND NOT held RETURNING ad_id)
UPDATE crawldb SET due = least(due, %(due)s)
WHERE id = ANY(ARRAY(SELECT (SELECT entry_id FROM ads WHERE id = held.ad_id) FROM held));

-- pending --
-- A worker decides for the sites that it fetched. Another may be halfway through a site's rechecks.
SELECT s.id, count(*) AS removals
FROM sites s JOIN removals r ON r.site_id = s.id
WHERE s.id = ANY(%(site_ids)s::integer[]) GROUP BY s.id
HAVING bool_or(coalesce((SELECT c.host_id FROM ads a JOIN crawldb c ON c.id = a.entry_id WHERE a.id = r.ad_id), 0)
               %% %(workers)s = %(worker)s);

-- of_site --
SELECT ad_id, reason, held FROM removals WHERE site_id = %(site_id)s AND ad_id > %(after)s ORDER BY ad_id LIMIT %(limit)s;

-- held --
SELECT count(*) FROM removals WHERE site_id = %(site_id)s AND held;
