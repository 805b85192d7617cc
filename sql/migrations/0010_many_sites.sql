-- What lets a cycle leave out the sites, files and pages that have not changed.

ALTER TABLE regions ADD tolerate float8 NOT NULL DEFAULT 0;

ALTER TABLE sites
    ADD stamp text[],               -- the state of its files when they were recorded
    ADD origins text[],             -- those that it may be fetched from
    ADD domains text[],
    ADD scan interval DEFAULT '0',  -- null: auto
    ADD scan_due timestamptz,       -- null: in the next cycle
    ADD scan_wait interval,         -- with `scan: auto`, the present time between scans
    ADD scan_failures integer NOT NULL DEFAULT 0,   -- scans in a row in which all its lists failed
    ADD short boolean NOT NULL DEFAULT false,       -- its quick scans reach the end of its lists
    ADD reread_at timestamptz;      -- one of its ads needs a look at its list by then, changed or not

-- When each step last gave the site a turn on the host.
ALTER TABLE site_hosts ADD downloaded_at timestamptz, ADD fetched_at timestamptz;

-- The pages of each list as they were last read, so that one which comes again unchanged need not be.
CREATE TABLE list_pages (
    list_id     integer NOT NULL REFERENCES lists ON DELETE CASCADE,
    request     bigint NOT NULL,
    page_no     integer NOT NULL,
    reader      bigint NOT NULL,    -- a digest of the settings that it was read with
    version     jsonb NOT NULL,     -- its validators, and a digest of its body
    checked_at  timestamptz NOT NULL,   -- when its body was last downloaded
    facts       jsonb NOT NULL,     -- what a scan needs to go on from it
    keys        bigint[] NOT NULL,  -- of its ads
    sweep_no    integer NOT NULL,   -- the last sweep in whose time the list showed it
    listed_no   integer NOT NULL,   -- the sweep up to which the listings of its ads say so
    PRIMARY KEY (list_id, request)
) WITH (fillfactor = 70);

-- A region is judged without as many of its worst sites as it tolerates.
ALTER FUNCTION freshness_at RENAME TO strict_freshness_at;
CREATE FUNCTION freshness_at(moment timestamptz)
RETURNS TABLE (
    region text, site text, site_id integer, kind text, state text, ok boolean,
    target_s float8, staleness_s float8, lag_p50_s float8, lag_p99_s float8,
    new_ads bigint, late_ads bigint, live_ads bigint, recent_ads bigint, recent_set_aside bigint,
    waiting_since timestamptz, file_problem text)
LANGUAGE sql STABLE SECURITY DEFINER
SET search_path = freshcrawl, pg_temp SET jit = off
AS $$
WITH judged AS MATERIALIZED (SELECT * FROM strict_freshness_at(moment)),
counted AS (
    SELECT r.code, floor(r.tolerate * count(*) + 1e-9)::integer AS spared,
           count(*) FILTER (WHERE state = 'breached') AS breached, count(*) FILTER (WHERE state <> 'ok') AS troubled,
           array_agg(staleness_s ORDER BY staleness_s DESC NULLS LAST) AS stalest
    FROM regions r JOIN judged s ON s.region = r.code AND s.site IS NOT NULL AND s.state <> 'disabled'
    WHERE r.tolerate > 0 AND r.file_problem IS NULL GROUP BY r.code),
tolerant AS MATERIALIZED (
    SELECT code, stalest[spared + 1] AS staleness_s,
           CASE WHEN breached > spared THEN 'breached' WHEN troubled > spared THEN 'at_risk' ELSE 'ok' END AS state
    FROM counted)
SELECT region, site, site_id, kind, coalesce(t.state, s.state), coalesce(t.state, s.state) <> 'breached', target_s,
       coalesce(t.staleness_s, s.staleness_s), lag_p50_s, lag_p99_s, new_ads, late_ads, live_ads, recent_ads,
       recent_set_aside, waiting_since, file_problem
FROM judged s LEFT JOIN tolerant t ON t.code = s.region AND s.site IS NULL
$$;

CREATE OR REPLACE VIEW region_freshness AS
SELECT region, state, ok, target_s, staleness_s, lag_p50_s, lag_p99_s, new_ads, late_ads, live_ads, c.closing_s
FROM freshness_at(now())
LEFT JOIN (SELECT region, nullif(max(closing_s), 'Infinity') AS closing_s FROM closing_at(now()) GROUP BY 1) c USING (region)
WHERE site IS NULL;
