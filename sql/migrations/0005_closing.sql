-- What closes an ad that has left its list, and how long that can take.
-- A site's time is real time less what it has spent in trouble, so no clock that closes ads runs meanwhile.
-- From here on, `ads.absent` is set by the first complete sweep that misses the ad.

ALTER TABLE ads
    ADD missed_at timestamptz,      -- in the site's time: since when its lists have not shown it
    ADD held_until timestamptz;     -- likewise: it vanished with most of its site, and only its page can close it
UPDATE ads SET missed_at = now() WHERE absent AND state IN ('new', 'live');
CREATE INDEX ON ads (site_id, missed_at)
    WHERE missed_at IS NOT NULL AND state IN ('new', 'live', 'filtered', 'set_aside');

ALTER TABLE sites
    ADD recorded text,              -- a digest of all the settings that this row holds
    ADD has_pages boolean NOT NULL DEFAULT true,
    ADD sweep interval NOT NULL DEFAULT '2 hours',
    ADD recheck interval NOT NULL DEFAULT '1 day',
    ADD unlisted interval,
    ADD max_age interval,
    ADD lost interval NOT NULL DEFAULT '0',         -- spent in trouble that has ended
    ADD trouble_since timestamptz,
    ADD shown_at timestamptz,       -- in the site's time: its last good scan before the latest sweep began
    ADD sweep_due timestamptz,      -- an extra sweep, which leaves the regular ones as they are
    ADD sweep_extra boolean NOT NULL DEFAULT false,
    ADD marked_no integer NOT NULL DEFAULT 0,       -- the last sweep whose missed ads were marked
    ADD complete_took interval NOT NULL DEFAULT '0',
    ADD cut text,                   -- why the last sweep that went well did not see the whole list
    ADD cut_url text,
    ADD waive_hold boolean NOT NULL DEFAULT false,  -- `release` has accepted a much shorter list
    ADD key_name text,              -- the name that its keys are made with, if `was` has renamed it
    ADD renamed boolean NOT NULL DEFAULT false,     -- its documents have yet to get the new name
    ADD learned_params text[] NOT NULL DEFAULT '{}';    -- seen not to change which ad a link leads to

-- One row per enabled board. docs/guides/operations.md explains the sum.
CREATE FUNCTION closing_at(moment timestamptz)
RETURNS TABLE (region text, site text, site_id integer, closing_s float8, by_sweeps_s float8, cut text, cut_url text,
               lingering bigint, held bigint)
LANGUAGE sql STABLE SECURITY DEFINER
SET search_path = freshcrawl, pg_temp SET jit = off SET random_page_cost = 1.1
AS $$
SELECT s.region, s.name, s.id,
       CASE WHEN s.cut IS NOT NULL AND (s.cut <> 'total' OR s.complete_at IS NULL) THEN t.otherwise
            WHEN missed.lingering > 0 THEN t.by_sweeps + coalesce(date_part('epoch', s.unlisted + s.sweep), 'Infinity')
            WHEN missed.held > 0 THEN t.by_sweeps + 86400
            WHEN s.trouble_since IS NOT NULL THEN t.by_sweeps
            ELSE least(t.by_sweeps, t.otherwise) END,
       t.by_sweeps, s.cut, s.cut_url, missed.lingering, missed.held
FROM sites s JOIN regions r ON r.code = s.region,
LATERAL (SELECT date_part('epoch', greatest(s.sweep, moment - coalesce(s.complete_at, s.first_seen)) + s.complete_took
                    + r.every + CASE WHEN s.has_pages THEN '0' ELSE '30 minutes' + s.complete_took + r.every END) AS by_sweeps,
                coalesce(date_part('epoch', CASE WHEN s.has_pages THEN s.recheck ELSE s.max_age + s.sweep END + r.every),
                         'Infinity') AS otherwise) t,
-- A long sweep may miss an ad because the list moved under it, so there only a second miss counts.
LATERAL (SELECT count(*) FILTER (WHERE s.has_pages AND (SELECT due > 'epoch' FROM crawldb WHERE id = a.entry_id)
                                 AND (s.complete_took < '1 minute' OR NOT EXISTS (SELECT FROM listings WHERE ad_id = a.id)))
                    AS lingering,
                count(*) FILTER (WHERE a.held_until > coalesce(s.trouble_since, moment) - s.lost) AS held
         FROM (SELECT * FROM ads a WHERE a.site_id = s.id AND a.missed_at IS NOT NULL AND a.state = 'live' AND a.absent
                 AND (s.cut IS NULL OR s.cut = 'total') LIMIT 1000) a) missed
WHERE s.enabled AND s.kind = 'board'
$$;

-- Null where there is no bound.
CREATE OR REPLACE VIEW region_freshness AS
SELECT region, state, ok, target_s, staleness_s, lag_p50_s, lag_p99_s, new_ads, late_ads, live_ads, c.closing_s
FROM freshness_at(now())
LEFT JOIN (SELECT region, nullif(max(closing_s), 'Infinity') AS closing_s FROM closing_at(now()) GROUP BY 1) c USING (region)
WHERE site IS NULL;

CREATE OR REPLACE VIEW site_freshness AS
SELECT f.region, f.site, state, ok, target_s, staleness_s, lag_p50_s, lag_p99_s, new_ads, late_ads, live_ads,
       nullif(c.closing_s, 'Infinity') AS closing_s
FROM freshness_at(now()) f LEFT JOIN closing_at(now()) c USING (site_id) WHERE f.site IS NOT NULL;
