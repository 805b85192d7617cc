-- begin --
-- A short list is read whole by each scan, so each is its sweep.
WITH due AS (
    SELECT s.id, s.short OR coalesce(s.sweep_started, 'epoch') + s.sweep <= %(now)s AS regular
    FROM sites s WHERE s.id = ANY(%(site_ids)s::integer[]) AND NOT s.sweep_open
      AND (s.short OR least(coalesce(s.sweep_started, 'epoch') + s.sweep, s.sweep_due) <= %(now)s))
UPDATE sites s
SET sweep_no = sweep_no + 1, sweep_open = true, sweep_extra = NOT due.regular, sweep_due = NULL,
    sweep_started = CASE WHEN due.regular THEN %(now)s ELSE sweep_started END,
    shown_at = coalesce(trouble_since, (SELECT max(tried_at) FROM lists WHERE site_id = s.id), %(now)s) - lost
FROM due WHERE s.id = due.id;

-- keep_time --
-- Stops the clock of each site that has run into trouble, and starts that of each one that is out of it.
UPDATE sites s
SET trouble_since = CASE WHEN now.troubled THEN %(now)s END,
    lost = lost + greatest(coalesce(%(now)s - trouble_since, '0'), '0')
FROM (SELECT s.id, s.file_problem IS NOT NULL OR NOT s.enabled
                   OR coalesce(bool_or(l.problem IS NOT NULL OR l.progress->>'sweep_end' IN ('failed', 'shrunk')), false)
                   AS troubled
      FROM sites s LEFT JOIN lists l ON l.site_id = s.id AND l.active
      WHERE s.region = %(region)s AND s.kind = 'board' GROUP BY s.id) now
WHERE s.id = now.id AND now.troubled <> (s.trouble_since IS NOT NULL);

-- ended --
-- A list that ends short of the total that its first page stated was not read whole.
WITH ended AS MATERIALIZED (
    SELECT s.id, min(l.swept_at) AS started_at, sum((l.progress->>'swept_pages')::integer) AS pages,
           bool_and(l.progress->>'sweep_end' = 'complete' OR l.progress->>'sweep_cut' IS NOT NULL) AS went_well,
           bool_and(coalesce((l.progress->>'changed_no')::integer, s.sweep_no) BETWEEN 1 AND s.marked_no) AS unchanged,
           min(ARRAY[l.progress->>'sweep_cut', l.url]) FILTER (WHERE l.progress->>'sweep_cut' IS NOT NULL) AS cut,
           min(l.url) FILTER (WHERE l.progress->>'sweep_end' = 'shrunk') AS shrunk
    FROM sites s JOIN lists l ON l.site_id = s.id AND l.active
    WHERE s.id = ANY(%(site_ids)s::integer[]) AND s.sweep_open
    GROUP BY s.id
    HAVING bool_and(coalesce((l.progress->>'sweep_no')::integer = s.sweep_no AND l.progress->>'sweep_end' IS NOT NULL, false)))
SELECT s.id AS site_id, s.sweep_no, s.complete_no, s.marked_no, s.swept_no, s.sweep_extra AS extra, s.waive_hold,
       coalesce(s.shown_at, %(now)s - s.lost) AS shown_at, s.lost + coalesce(%(now)s - s.trouble_since, '0') AS lost,
       e.started_at, e.pages, e.went_well, e.cut, e.shrunk, r.repeat,
       CASE WHEN r.repeat THEN CASE WHEN s.cut = 'total' THEN s.cut_url END
            ELSE (SELECT min(l.url) FROM lists l
                  WHERE l.site_id = s.id AND l.active AND l.progress->>'sweep_end' = 'complete'
                    AND (l.progress->>'sweep_total')::bigint > CASE WHEN l.progress->>'sweep_total' IS NOT NULL
                        THEN (SELECT count(*) FROM listings WHERE list_id = l.id AND sweep_no = s.sweep_no) END) END AS short,
       NOT r.repeat AND EXISTS (SELECT FROM lists x WHERE x.site_id = s.id
                                AND (SELECT min(sweep_no) FROM listings WHERE list_id = x.id) < s.sweep_no)
       OR EXISTS (SELECT FROM ads WHERE site_id = s.id AND missed_at IS NOT NULL
                  AND state IN ('new', 'live', 'filtered', 'set_aside')) AS misses_any
FROM ended e JOIN sites s USING (id), LATERAL (SELECT e.unchanged AND e.went_well AS repeat) r;

-- finish --
-- A repeat leaves the numbers as they are, so the listings of the sweep before it go on counting.
UPDATE sites s
SET sweep_open = false, swept_no = CASE WHEN r.repeat THEN swept_no ELSE sweep_no END,
    sweep_due = least(s.sweep_due, r.again_at),
    marked_no = CASE WHEN r.went_well AND NOT r.repeat THEN sweep_no ELSE marked_no END,
    cut = CASE WHEN r.went_well THEN r.cut ELSE s.cut END,
    cut_url = CASE WHEN r.went_well THEN r.cut_url ELSE s.cut_url END,
    complete_no = CASE WHEN r.complete AND NOT r.repeat THEN sweep_no ELSE complete_no END,
    complete_at = CASE WHEN r.complete THEN %(now)s ELSE complete_at END,
    complete_took = CASE WHEN r.complete THEN greatest(%(now)s - r.started_at, '0') ELSE complete_took END,
    waive_hold = waive_hold AND NOT r.complete
FROM json_to_recordset(%(rows)s) AS r(site_id integer, went_well boolean, complete boolean, started_at timestamptz,
                                      cut text, cut_url text, again_at timestamptz, repeat boolean)
WHERE s.id = r.site_id;
DELETE FROM listings WHERE ctid = ANY(ARRAY(
    SELECT x.ctid FROM json_to_recordset(%(rows)s) AS r(site_id integer, complete boolean, repeat boolean),
         LATERAL (SELECT l.id, s.complete_no FROM sites s JOIN lists l ON l.site_id = s.id WHERE s.id = r.site_id OFFSET 0) l,
         LATERAL (SELECT ctid FROM listings WHERE list_id = l.id AND sweep_no < l.complete_no OFFSET 0) x
    WHERE r.complete AND r.repeat));

-- missed --
-- The ads that a list showed in a sweep from `since` on, and none in this one.
SELECT DISTINCT x.ad_id
FROM lists l JOIN listings x ON x.list_id = l.id AND x.sweep_no >= %(since)s AND x.sweep_no < %(sweep_no)s
WHERE l.site_id = %(site_id)s
  AND NOT EXISTS (SELECT FROM listings y WHERE y.ad_id = x.ad_id AND y.sweep_no = %(sweep_no)s OFFSET 0)
ORDER BY 1;

-- count_vanished --
-- Those of them that are live, and that no complete sweep before this one missed.
SELECT count(*) FROM ads WHERE id = ANY(%(ids)s::bigint[]) AND state = 'live'
  AND (NOT absent OR missed_at >= %(started_at)s);

-- count_shown --
SELECT count(*) FROM (
    SELECT DISTINCT x.ad_id FROM lists l JOIN listings x ON x.list_id = l.id AND x.sweep_no = %(sweep_no)s
    WHERE l.site_id = %(site_id)s LIMIT %(limit)s) shown;

-- drop_listings --
-- Those that two complete sweeps missed.
DELETE FROM listings WHERE list_id = ANY(ARRAY(SELECT id FROM lists WHERE site_id = %(site_id)s)) AND sweep_no < %(before)s;

-- overdue --
SELECT id FROM ads
WHERE site_id = %(site_id)s AND missed_at <= %(before)s AND state IN ('new', 'live', 'filtered', 'set_aside')
  AND state = ANY(%(states)s::text[]) AND (absent OR NOT %(absent)s)
  AND coalesce(held_until, 'epoch') <= %(site_now)s AND coalesce(valid_through, 'epoch') <= coalesce(%(dated)s, 'infinity'::timestamptz)
LIMIT %(limit)s;

-- next_overdue --
SELECT min(greatest(missed_at + %(wait)s, held_until)) FROM ads
WHERE site_id = %(site_id)s AND missed_at IS NOT NULL AND state = 'live' AND absent
  AND greatest(missed_at + %(wait)s, held_until) > %(after)s;

-- held --
SELECT a.id FROM sites s JOIN ads a ON a.site_id = s.id
WHERE s.id = %(site_id)s AND a.missed_at IS NOT NULL AND a.state = 'live'
  AND a.held_until > coalesce(s.trouble_since, %(now)s) - s.lost
LIMIT %(limit)s;

-- again_if_cut --
UPDATE sites SET sweep_due = %(now)s WHERE id = %(site_id)s AND cut IS NOT NULL;

-- any_shrunk --
SELECT true FROM lists WHERE site_id = %(site_id)s AND progress->>'sweep_end' = 'shrunk' LIMIT 1;

-- accept_shrinking --
UPDATE sites SET waive_hold = true WHERE id = %(site_id)s;
UPDATE lists SET progress = progress || '{"swept_pages": 0}'
WHERE site_id = %(site_id)s AND progress->>'sweep_end' = 'shrunk';

-- bring_forward --
UPDATE sites SET sweep_due = %(now)s WHERE id = %(site_id)s;

-- forget_cut_lengths --
UPDATE lists SET progress = progress || '{"swept_pages": 0}'
WHERE site_id = %(site_id)s AND progress->>'sweep_cut' = 'depth';
