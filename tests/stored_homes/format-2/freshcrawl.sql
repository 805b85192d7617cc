
-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA freshcrawl;


CREATE FUNCTION freshcrawl.closing_at(moment timestamp with time zone) RETURNS TABLE(region text, site text, site_id integer, closing_s double precision, by_sweeps_s double precision, cut text, cut_url text, lingering bigint, held bigint)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'freshcrawl', 'pg_temp'
    SET jit TO 'off'
    SET random_page_cost TO '1.1'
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


CREATE FUNCTION freshcrawl.freshness_at(moment timestamp with time zone) RETURNS TABLE(region text, site text, site_id integer, kind text, state text, ok boolean, target_s double precision, staleness_s double precision, lag_p50_s double precision, lag_p99_s double precision, new_ads bigint, late_ads bigint, live_ads bigint, recent_ads bigint, recent_set_aside bigint, waiting_since timestamp with time zone, file_problem text)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'freshcrawl', 'pg_temp'
    SET jit TO 'off'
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


CREATE FUNCTION freshcrawl.strict_freshness_at(moment timestamp with time zone) RETURNS TABLE(region text, site text, site_id integer, kind text, state text, ok boolean, target_s double precision, staleness_s double precision, lag_p50_s double precision, lag_p99_s double precision, new_ads bigint, late_ads bigint, live_ads bigint, recent_ads bigint, recent_set_aside bigint, waiting_since timestamp with time zone, file_problem text)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'freshcrawl', 'pg_temp'
    SET jit TO 'off'
    SET random_page_cost TO '1.1'
    SET work_mem TO '32MB'
    AS $$
WITH measured AS (
    SELECT s.*, date_part('epoch', r.freshness) AS target_s, waiting.since, recent.ads, recent.set_aside,
           CASE WHEN s.enabled AND s.kind = 'board' THEN
               greatest(date_part('epoch', moment - least(coalesce(scans.since, s.first_seen), waiting.since)), 0)
           END AS staleness_s
    FROM sites s JOIN regions r ON r.code = s.region,
    LATERAL (SELECT min(coalesce(CASE WHEN l.unsorted THEN l.swept_at ELSE l.scanned_at END, s.first_seen)) AS since
             FROM lists l WHERE l.site_id = s.id AND l.active) scans,
    LATERAL (SELECT min(unseen_at) AS since FROM arrivals a WHERE a.site_id = s.id AND a.settled_at IS NULL) waiting,
    -- Its last 20 arrivals; until it has had so many, the ads of its first load make up the number.
    LATERAL (SELECT count(*) AS ads,
                    count(*) FILTER (WHERE (SELECT a.state FROM ads a WHERE a.id = latest.id) = 'set_aside') AS set_aside
             FROM ((SELECT ad_id AS id FROM arrivals a WHERE a.site_id = s.id AND a.settled_at IS NOT NULL
                    ORDER BY a.settled_at DESC LIMIT 20)
                   UNION ALL
                   -- With "=", the planner may walk all ads backwards in search of a quiet site's.
                   SELECT id FROM (SELECT id, backlog FROM ads a WHERE a.site_id BETWEEN s.id AND s.id
                                   ORDER BY a.site_id DESC, id DESC LIMIT 40) a WHERE backlog
                   LIMIT 20) latest) recent
    WHERE (s.name, s.kind) <> ('seeds', 'links') OR s.searchable > 0
       OR (SELECT true FROM crawldb c WHERE c.site_id = s.id ORDER BY c.host_id LIMIT 1)),
judged AS (
    SELECT *, CASE WHEN NOT enabled THEN 'disabled'
                   WHEN file_problem IS NOT NULL THEN 'breached'
                   WHEN kind = 'links' THEN 'ok'
                   WHEN staleness_s > target_s OR set_aside * 2 > ads THEN 'breached'
                   WHEN staleness_s * 3 >= target_s * 2 THEN 'at_risk'
                   ELSE 'ok' END AS state
    FROM measured),
-- One sort per site and per region, of plain numbers, costs half of what grouping the rows would.
recent AS MATERIALIZED (
    SELECT s.region, s.id, a.lags, a.late FROM measured s,
    LATERAL (SELECT array_agg(lag) AS lags, count(*) FILTER (WHERE lag > s.target_s) AS late
             FROM (SELECT date_part('epoch', searchable_at - unseen_at) AS lag FROM arrivals a
                   WHERE a.site_id = s.id AND a.searchable_at > moment - interval '24 hours' OFFSET 0) a) a),
lags AS (
    SELECT region, id, cardinality(lags)::bigint AS ads, late,
           (SELECT percentile_disc(ARRAY[0.5, 0.99]) WITHIN GROUP (ORDER BY lag) FROM (SELECT unnest(lags) AS lag) l) AS p
    FROM recent
    UNION ALL
    SELECT region, NULL, sum(cardinality(lags)), sum(late)::bigint,
           (SELECT percentile_disc(ARRAY[0.5, 0.99]) WITHIN GROUP (ORDER BY lag)
            FROM (SELECT unnest(lags) AS lag FROM recent WHERE region = r.region) l)
    FROM recent r GROUP BY region)
SELECT s.region, s.name, s.id, s.kind, s.state, s.state <> 'breached', s.target_s, s.staleness_s, l.p[1], l.p[2],
       coalesce(l.ads, 0), coalesce(l.late, 0), s.searchable, s.ads, s.set_aside, s.since, s.file_problem
FROM judged s LEFT JOIN lags l ON l.id = s.id
UNION ALL
SELECT r.code, NULL, NULL, NULL, s.state, s.state <> 'breached', date_part('epoch', r.freshness), s.staleness_s,
       l.p[1], l.p[2], coalesce(l.ads, 0), coalesce(l.late, 0), s.live, NULL, NULL, s.since, r.file_problem
FROM regions r LEFT JOIN lags l ON l.region = r.code AND l.id IS NULL,
LATERAL (SELECT CASE WHEN r.file_problem IS NOT NULL OR bool_or(state = 'breached') THEN 'breached'
                     WHEN bool_or(state = 'at_risk') THEN 'at_risk'
                     WHEN bool_and(state = 'disabled') THEN 'disabled'
                     ELSE 'ok' END AS state,
                max(staleness_s) AS staleness_s, coalesce(sum(searchable), 0) AS live, min(since) AS since
         FROM judged j WHERE j.region = r.code) s
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE freshcrawl.ad_events (
    id bigint NOT NULL,
    ad_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    what text NOT NULL,
    detail text
);


ALTER TABLE freshcrawl.ad_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.ad_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE SEQUENCE freshcrawl.ad_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


CREATE TABLE freshcrawl.ad_keys (
    key bigint NOT NULL,
    ad_id bigint NOT NULL
);


CREATE TABLE freshcrawl.arrivals (
    ad_id bigint NOT NULL,
    site_id integer NOT NULL,
    unseen_at timestamp with time zone NOT NULL,
    settled_at timestamp with time zone,
    searchable_at timestamp with time zone
);


CREATE TABLE freshcrawl.sites (
    id integer NOT NULL,
    region text NOT NULL,
    name text NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    kind text DEFAULT 'board'::text NOT NULL,
    enabled boolean DEFAULT true NOT NULL,
    file_problem text,
    missing boolean DEFAULT false NOT NULL,
    definition text,
    url_rules text,
    priority integer DEFAULT 0 NOT NULL,
    delay interval DEFAULT '00:00:00'::interval NOT NULL,
    connections integer DEFAULT 1 NOT NULL,
    sweep_no integer DEFAULT 0 NOT NULL,
    sweep_open boolean DEFAULT false NOT NULL,
    sweep_started timestamp with time zone,
    swept_no integer DEFAULT 0 NOT NULL,
    complete_no integer DEFAULT 0 NOT NULL,
    complete_at timestamp with time zone,
    recent_gone boolean[] DEFAULT '{}'::boolean[] NOT NULL,
    answered_at timestamp with time zone,
    searchable integer DEFAULT 0 NOT NULL,
    revisions bigint DEFAULT 0 NOT NULL,
    applied text,
    reranked boolean DEFAULT false NOT NULL,
    recorded text,
    has_pages boolean DEFAULT true NOT NULL,
    sweep interval DEFAULT '02:00:00'::interval NOT NULL,
    recheck interval DEFAULT '1 day'::interval NOT NULL,
    unlisted interval,
    max_age interval,
    lost interval DEFAULT '00:00:00'::interval NOT NULL,
    trouble_since timestamp with time zone,
    shown_at timestamp with time zone,
    sweep_due timestamp with time zone,
    sweep_extra boolean DEFAULT false NOT NULL,
    marked_no integer DEFAULT 0 NOT NULL,
    complete_took interval DEFAULT '00:00:00'::interval NOT NULL,
    cut text,
    cut_url text,
    waive_hold boolean DEFAULT false NOT NULL,
    key_name text,
    renamed boolean DEFAULT false NOT NULL,
    learned_params text[] DEFAULT '{}'::text[] NOT NULL,
    stamp text[],
    origins text[],
    domains text[],
    scan interval DEFAULT '00:00:00'::interval,
    scan_due timestamp with time zone,
    scan_wait interval,
    scan_failures integer DEFAULT 0 NOT NULL,
    short boolean DEFAULT false NOT NULL,
    reread_at timestamp with time zone,
    system text,
    replayed_with text,
    replayed_to bigint,
    CONSTRAINT sites_kind_check CHECK ((kind = ANY (ARRAY['board'::text, 'links'::text])))
);


CREATE VIEW freshcrawl.ad_lags AS
 SELECT s.region,
    s.name AS site,
    a.ad_id,
    a.unseen_at,
    a.searchable_at,
    date_part('epoch'::text, (a.searchable_at - a.unseen_at)) AS lag_s
   FROM (freshcrawl.arrivals a
     JOIN freshcrawl.sites s ON ((s.id = a.site_id)))
  WHERE (a.searchable_at IS NOT NULL);


CREATE TABLE freshcrawl.ads (
    id bigint NOT NULL,
    site_id integer NOT NULL,
    state text NOT NULL,
    reason text,
    url text NOT NULL,
    link text NOT NULL,
    fetch_url text,
    board_id text,
    first_seen timestamp with time zone NOT NULL,
    backlog boolean NOT NULL,
    backfill_id integer,
    listed jsonb NOT NULL,
    listed_hash bigint,
    listed_at timestamp with time zone,
    hurried_at timestamp with time zone,
    absent boolean NOT NULL,
    entry_id bigint,
    fetched_at timestamp with time zone,
    http_status smallint,
    content_hash bigint,
    classified_at timestamp with time zone,
    valid_through timestamp with time zone,
    closed_at timestamp with time zone,
    failures smallint NOT NULL,
    copy_of bigint,
    revision integer DEFAULT 0 NOT NULL,
    sent_revision integer,
    merged_at timestamp with time zone,
    cause text,
    missed_at timestamp with time zone,
    held_until timestamp with time zone
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE ONLY freshcrawl.ads ALTER COLUMN listed SET COMPRESSION lz4;


CREATE TABLE freshcrawl.alert_states (
    channel text NOT NULL,
    region text NOT NULL,
    site text NOT NULL,
    state text NOT NULL,
    CONSTRAINT alert_states_state_check CHECK ((state = ANY (ARRAY['at_risk'::text, 'breached'::text])))
);


CREATE TABLE freshcrawl.alerts (
    id bigint NOT NULL,
    channel text NOT NULL,
    region text NOT NULL,
    sites text[] NOT NULL,
    state text NOT NULL,
    problem text,
    text text NOT NULL,
    at timestamp with time zone NOT NULL,
    sent_at timestamp with time zone,
    error text,
    CONSTRAINT alerts_state_check CHECK ((state = ANY (ARRAY['at_risk'::text, 'breached'::text, 'recovered'::text])))
);


ALTER TABLE freshcrawl.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.backfill_errors (
    region text NOT NULL,
    at timestamp with time zone NOT NULL,
    message text NOT NULL
);


CREATE TABLE freshcrawl.backfills (
    id integer NOT NULL,
    region text NOT NULL,
    site_id integer,
    mode text NOT NULL,
    starts timestamp with time zone NOT NULL,
    ends timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL,
    cursor bigint DEFAULT 0 NOT NULL,
    last_ad_id bigint DEFAULT 0 NOT NULL,
    total integer,
    done integer DEFAULT 0 NOT NULL,
    changed integer DEFAULT 0 NOT NULL,
    failed integer DEFAULT 0 NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT backfills_mode_check CHECK ((mode = ANY (ARRAY['replay'::text, 'crawl'::text])))
);


ALTER TABLE freshcrawl.backfills ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.backfills_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.bands (
    band bigint NOT NULL,
    ad_id bigint NOT NULL
);


CREATE TABLE freshcrawl.batches (
    id bigint NOT NULL,
    region text NOT NULL,
    state text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    ad_ids bigint[] NOT NULL,
    CONSTRAINT batches_state_check CHECK ((state = ANY (ARRAY['built'::text, 'finished'::text])))
);


ALTER TABLE freshcrawl.batches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.blocked_ads (
    block_id integer NOT NULL,
    ad_id bigint NOT NULL,
    site_id integer NOT NULL,
    job bigint,
    text bigint,
    erased boolean DEFAULT false NOT NULL
);


CREATE TABLE freshcrawl.blocks (
    id integer NOT NULL,
    kind text NOT NULL,
    value text NOT NULL,
    terms text[] NOT NULL,
    region text,
    reason text NOT NULL,
    erase boolean NOT NULL,
    who text NOT NULL,
    at timestamp with time zone NOT NULL,
    finished boolean DEFAULT false NOT NULL,
    lifted_by text,
    lifted_at timestamp with time zone,
    CONSTRAINT blocks_kind_check CHECK ((kind = ANY (ARRAY['url'::text, 'company'::text, 'text'::text])))
);


ALTER TABLE freshcrawl.blocks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.blocks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.captures (
    owner bigint NOT NULL,
    segment_id bigint NOT NULL,
    start bigint NOT NULL,
    length integer NOT NULL,
    seq smallint NOT NULL,
    role text NOT NULL,
    CONSTRAINT captures_role_check CHECK ((role = ANY (ARRAY['good'::text, 'failed'::text, 'list'::text, 'entry'::text, 'scan'::text, 'trouble'::text, 'walk'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0.05');


CREATE TABLE freshcrawl.feed (
    seq bigint NOT NULL,
    next_seq bigint,
    ad_id bigint NOT NULL,
    digest bigint,
    replaced_by bigint,
    at timestamp with time zone NOT NULL,
    region text NOT NULL,
    op text NOT NULL,
    cause text,
    copies bigint[],
    CONSTRAINT feed_op_check CHECK ((op = ANY (ARRAY['new'::text, 'updated'::text, 'closed'::text])))
)
WITH (fillfactor='90');


CREATE TABLE freshcrawl.feed_documents (
    ad_id bigint NOT NULL,
    digest bigint NOT NULL,
    doc json NOT NULL
);
ALTER TABLE ONLY freshcrawl.feed_documents ALTER COLUMN doc SET COMPRESSION lz4;


CREATE VIEW freshcrawl.changes AS
 SELECT (f.seq)::text AS cursor,
    f.op,
    (f.ad_id)::text AS id,
    f.region,
    f.at,
    (d.doc)::jsonb AS doc,
    f.cause,
    (f.replaced_by)::text AS replaced_by,
    ((f.op <> 'closed'::text) AND (f.next_seq IS NULL)) AS searchable
   FROM (freshcrawl.feed f
     LEFT JOIN freshcrawl.feed_documents d USING (ad_id, digest))
  WHERE ((f.digest IS NULL) OR (d.ad_id IS NOT NULL));


CREATE TABLE freshcrawl.contents (
    ad_id bigint NOT NULL,
    fields jsonb NOT NULL,
    description text,
    read_at timestamp with time zone NOT NULL,
    classified jsonb DEFAULT '{}'::jsonb NOT NULL
)
WITH (fillfactor='80');
ALTER TABLE ONLY freshcrawl.contents ALTER COLUMN fields SET COMPRESSION lz4;
ALTER TABLE ONLY freshcrawl.contents ALTER COLUMN description SET COMPRESSION lz4;


CREATE TABLE freshcrawl.crawldb (
    id bigint NOT NULL,
    ad_id bigint,
    due timestamp with time zone,
    fetched_at timestamp with time zone,
    modified_at timestamp with time zone,
    failing_since timestamp with time zone,
    site_id integer NOT NULL,
    host_id integer NOT NULL,
    score real DEFAULT 1 NOT NULL,
    interval_s double precision,
    status smallint DEFAULT 1 NOT NULL,
    hops smallint DEFAULT 1 NOT NULL,
    retries smallint DEFAULT 0 NOT NULL,
    http_status smallint,
    fixed_interval boolean DEFAULT false NOT NULL,
    url text NOT NULL,
    reason text,
    signature text,
    etag text,
    last_modified text,
    metadata jsonb,
    barred boolean DEFAULT false NOT NULL
)
WITH (fillfactor='90', autovacuum_vacuum_scale_factor='0.05');


CREATE TABLE freshcrawl.cycles (
    id bigint NOT NULL,
    region text NOT NULL,
    name text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    run_began timestamp with time zone,
    run_ended timestamp with time zone
);


ALTER TABLE freshcrawl.cycles ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.cycles_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.downloads (
    ad_id bigint NOT NULL,
    site_id integer NOT NULL,
    host_id integer NOT NULL,
    priority smallint NOT NULL,
    attempts smallint DEFAULT 0 NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


CREATE TABLE freshcrawl.feed_horizons (
    region text NOT NULL,
    seq bigint NOT NULL
);


CREATE VIEW freshcrawl.expired_changes AS
 SELECT region,
    (seq)::text AS cursor
   FROM freshcrawl.feed_horizons;


CREATE TABLE freshcrawl.failed_logins (
    site_id integer NOT NULL,
    settings integer NOT NULL,
    failures integer NOT NULL,
    next_try timestamp with time zone NOT NULL,
    problem text NOT NULL
);


CREATE TABLE freshcrawl.fetch_list (
    entry_id bigint NOT NULL,
    site_id integer NOT NULL,
    host_id integer NOT NULL,
    rank integer NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


CREATE TABLE freshcrawl.heartbeat (
    only_row boolean DEFAULT true NOT NULL,
    at timestamp with time zone NOT NULL,
    CONSTRAINT heartbeat_only_row_check CHECK (only_row)
);


CREATE TABLE freshcrawl.hosts (
    id integer NOT NULL,
    name text NOT NULL,
    owned boolean DEFAULT false NOT NULL,
    last_request_at timestamp with time zone,
    crawl_delay double precision DEFAULT 0 NOT NULL,
    paused_until timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL
);


ALTER TABLE freshcrawl.hosts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.hosts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.installation (
    id text NOT NULL
);


CREATE TABLE freshcrawl.layouts (
    site_id integer NOT NULL,
    selectors text[] NOT NULL,
    common bigint[] NOT NULL
);


CREATE TABLE freshcrawl.link_scopes (
    site_id integer NOT NULL,
    scope bigint NOT NULL,
    reread_after bigint
);


CREATE TABLE freshcrawl.link_targets (
    key bigint NOT NULL,
    inlinks integer NOT NULL,
    region text NOT NULL,
    url text NOT NULL
)
WITH (fillfactor='80');


CREATE TABLE freshcrawl.links (
    target bigint NOT NULL,
    source bigint NOT NULL,
    anchors text[] NOT NULL
);


CREATE TABLE freshcrawl.list_pages (
    list_id integer NOT NULL,
    request bigint NOT NULL,
    page_no integer NOT NULL,
    reader bigint NOT NULL,
    version jsonb NOT NULL,
    checked_at timestamp with time zone NOT NULL,
    facts jsonb NOT NULL,
    keys bigint[] NOT NULL,
    sweep_no integer NOT NULL,
    listed_no integer NOT NULL
)
WITH (fillfactor='70');


CREATE TABLE freshcrawl.listings (
    ad_id bigint NOT NULL,
    list_id integer NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    sweep_no integer NOT NULL,
    row_hash bigint
)
WITH (autovacuum_vacuum_scale_factor='0.1');


CREATE TABLE freshcrawl.lists (
    id integer NOT NULL,
    site_id integer NOT NULL,
    key bigint NOT NULL,
    url text NOT NULL,
    active boolean DEFAULT true NOT NULL,
    tried_at timestamp with time zone,
    scanned_at timestamp with time zone,
    swept_at timestamp with time zone,
    unsorted boolean DEFAULT false NOT NULL,
    problem_kind text,
    problem text,
    progress jsonb DEFAULT '{}'::jsonb NOT NULL
);


ALTER TABLE freshcrawl.lists ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.lists_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE freshcrawl.outlinks (
    region text NOT NULL,
    ad_id bigint NOT NULL,
    links text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000');
ALTER TABLE ONLY freshcrawl.outlinks ALTER COLUMN links SET STORAGE EXTERNAL;


CREATE TABLE freshcrawl.referrals (
    entry_id bigint NOT NULL,
    target bigint NOT NULL,
    site_id integer NOT NULL,
    canonical boolean NOT NULL
);


CREATE VIEW freshcrawl.region_freshness AS
 SELECT freshness_at.region,
    freshness_at.state,
    freshness_at.ok,
    freshness_at.target_s,
    freshness_at.staleness_s,
    freshness_at.lag_p50_s,
    freshness_at.lag_p99_s,
    freshness_at.new_ads,
    freshness_at.late_ads,
    freshness_at.live_ads,
    c.closing_s
   FROM (freshcrawl.freshness_at(now()) freshness_at(region, site, site_id, kind, state, ok, target_s, staleness_s, lag_p50_s, lag_p99_s, new_ads, late_ads, live_ads, recent_ads, recent_set_aside, waiting_since, file_problem)
     LEFT JOIN ( SELECT closing_at.region,
            NULLIF(max(closing_at.closing_s), 'Infinity'::double precision) AS closing_s
           FROM freshcrawl.closing_at(now()) closing_at(region, site, site_id, closing_s, by_sweeps_s, cut, cut_url, lingering, held)
          GROUP BY closing_at.region) c USING (region))
  WHERE (freshness_at.site IS NULL);


CREATE TABLE freshcrawl.regions (
    code text NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    freshness interval NOT NULL,
    every interval NOT NULL,
    file_problem text,
    collection text,
    next_collection text,
    filled_to bigint DEFAULT 0 NOT NULL,
    regroup_after bigint,
    publishing jsonb,
    tolerate double precision DEFAULT 0 NOT NULL
);


CREATE TABLE freshcrawl.removals (
    ad_id bigint NOT NULL,
    site_id integer NOT NULL,
    at timestamp with time zone NOT NULL,
    reason text NOT NULL,
    held boolean DEFAULT false NOT NULL
);


CREATE TABLE freshcrawl.repairs (
    site_id integer NOT NULL,
    tried_at timestamp with time zone NOT NULL,
    symptom text NOT NULL,
    problem text,
    proved_at timestamp with time zone,
    cause text,
    selectors text,
    patch json,
    diff text,
    evidence text[],
    in_use boolean DEFAULT false NOT NULL,
    settled text,
    CONSTRAINT repairs_cause_check CHECK ((cause = ANY (ARRAY['list'::text, 'pages'::text])))
);


CREATE TABLE freshcrawl.robots (
    origin text NOT NULL,
    body text NOT NULL,
    fetched_at timestamp with time zone NOT NULL
);


CREATE TABLE freshcrawl.seed_files (
    region text NOT NULL,
    name text NOT NULL,
    digest text NOT NULL
);


CREATE TABLE freshcrawl.seed_origins (
    site_id integer NOT NULL,
    origin text NOT NULL
);


CREATE TABLE freshcrawl.segments (
    id bigint NOT NULL,
    region text NOT NULL,
    name text NOT NULL,
    step text NOT NULL,
    state text NOT NULL,
    bytes bigint NOT NULL,
    records integer NOT NULL,
    sha256 text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    problem text,
    scrubbed boolean DEFAULT false NOT NULL,
    CONSTRAINT segments_state_check CHECK ((state = ANY (ARRAY['open'::text, 'sealed'::text, 'retired'::text])))
);


ALTER TABLE freshcrawl.segments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.segments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE UNLOGGED TABLE freshcrawl.shared_pages (
    key bigint NOT NULL,
    site text NOT NULL,
    is_list boolean NOT NULL,
    fetched_at timestamp with time zone NOT NULL,
    taken_by text[] NOT NULL,
    conditions text,
    heads json NOT NULL,
    body bytea NOT NULL
);


CREATE TABLE freshcrawl.site_counts (
    site_id integer NOT NULL,
    step text NOT NULL,
    at timestamp with time zone NOT NULL,
    counts jsonb NOT NULL
);


CREATE VIEW freshcrawl.site_freshness AS
 SELECT f.region,
    f.site,
    f.state,
    f.ok,
    f.target_s,
    f.staleness_s,
    f.lag_p50_s,
    f.lag_p99_s,
    f.new_ads,
    f.late_ads,
    f.live_ads,
    NULLIF(c.closing_s, 'Infinity'::double precision) AS closing_s
   FROM (freshcrawl.strict_freshness_at(now()) f(region, site, site_id, kind, state, ok, target_s, staleness_s, lag_p50_s, lag_p99_s, new_ads, late_ads, live_ads, recent_ads, recent_set_aside, waiting_since, file_problem)
     LEFT JOIN freshcrawl.closing_at(now()) c(region, site, site_id, closing_s, by_sweeps_s, cut, cut_url, lingering, held) USING (site_id))
  WHERE (f.site IS NOT NULL);


CREATE TABLE freshcrawl.site_hosts (
    site_id integer NOT NULL,
    host_id integer NOT NULL,
    paced boolean DEFAULT true NOT NULL,
    downloaded_at timestamp with time zone,
    fetched_at timestamp with time zone
);


CREATE TABLE freshcrawl.site_notes (
    site_id integer NOT NULL,
    kind text NOT NULL,
    at timestamp with time zone NOT NULL,
    message text NOT NULL,
    ad_id bigint
);


ALTER TABLE freshcrawl.sites ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.sites_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.sketches (
    ad_id bigint NOT NULL,
    bands bigint[] NOT NULL
);


CREATE TABLE freshcrawl.step_runs (
    id bigint NOT NULL,
    cycle_id bigint NOT NULL,
    step text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    seconds double precision,
    counts jsonb,
    error text
);


ALTER TABLE freshcrawl.step_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME freshcrawl.step_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE freshcrawl.unmatched (
    site_id integer NOT NULL,
    field text NOT NULL,
    value text NOT NULL,
    ads integer NOT NULL,
    last_at timestamp with time zone NOT NULL
);


CREATE TABLE freshcrawl.url_entries (
    region text NOT NULL,
    ad_id bigint NOT NULL,
    url text NOT NULL,
    metadata jsonb NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


CREATE TABLE freshcrawl.validators (
    ad_id bigint NOT NULL,
    etag text,
    last_modified text
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


CREATE TABLE freshcrawl.work (
    region text NOT NULL,
    queue text NOT NULL,
    ad_id bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


COPY freshcrawl.ad_events (id, ad_id, at, what, detail) FROM stdin;
1	8	2026-12-31 00:37:02.867065+00	blocked	block 1: The employer asked
2	10	2027-01-02 00:37:05.196262+00	unlisted	a complete sweep of its list missed it
3	11	2027-01-02 00:37:06.97137+00	edited	HTTP 200
4	10	2027-01-02 00:37:07.016875+00	closed	HTTP 404
5	101	2027-01-02 00:37:07.298071+00	copy	of http://127.0.0.1:42389/job/3
\.


COPY freshcrawl.ad_keys (key, ad_id) FROM stdin;
-3227952964768651675	1
-633669553557220806	2
3980831956091409167	3
-4032492786812367217	4
-6946208290630191843	5
-5216610094401471799	6
-4612838928733571258	7
4764058637031506833	8
-6568311366912719715	9
3545438088661792571	10
3121829097104337479	11
-6603906990551159036	12
5193192496399680889	101
\.


COPY freshcrawl.ads (id, site_id, state, reason, url, link, fetch_url, board_id, first_seen, backlog, backfill_id, listed, listed_hash, listed_at, hurried_at, absent, entry_id, fetched_at, http_status, content_hash, classified_at, valid_through, closed_at, failures, copy_of, revision, sent_revision, merged_at, cause, missed_at, held_until) FROM stdin;
9	2	live	\N	http://127.0.0.1:42389/job/3	http://127.0.0.1:42389/job/3	\N	\N	2026-12-31 00:36:52.620086+00	t	\N	{"title": "C++ Developer", "posted": "2026-12-31T00:36:50Z"}	7024659238130501972	2026-12-31 00:36:52.620086+00	\N	f	-6568311366912719715	2026-12-31 00:36:52.834626+00	304	-6162605328978664278	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	2	2	2027-01-02 00:37:08.495795+00	\N	\N	\N
4	1	live	\N	http://127.0.0.1:36187/job/2	http://127.0.0.1:36187/job/2	\N	\N	2026-12-31 00:36:52.618069+00	t	\N	{"title": "Junior C++ Developer", "posted": "2026-12-31T00:36:50Z", "salary": "HK$37,000 - 41,000 per month", "company": "Surzansur Robotics Ltd", "location": "Central", "description": "Surzansur Robotics is looking for a new colleague to join its team in Central.\\nWhat you will do\\nProfile memory and latency on embedded Linux boards.\\nTrace rare faults from field logs to their cause.\\nTune path planning together with the mechanical team.\\nExtend the simulator that checks each firmware release.\\nBring up drivers for new cameras and range sensors.\\nWhat you need\\nA sound grasp of threads and object lifetimes.\\nAt least 4 years of experience close to the hardware.\\nYou get twenty days of leave, and your birthday off.\\nRosters are published a month ahead."}	4570640641138335713	2026-12-31 00:36:52.618069+00	\N	f	-4032492786812367217	2026-12-31 00:36:52.618069+00	\N	7281798220729142823	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
5	1	live	\N	http://127.0.0.1:36187/job/1	http://127.0.0.1:36187/job/1	\N	\N	2026-12-31 00:36:52.618069+00	t	\N	{"title": "Junior Registered Nurse", "posted": "2026-12-31T00:36:50Z", "salary": "HK$31,000 - 35,000 per month", "company": "Quindelzel Health Ltd", "location": "Kwun Tong", "description": "Quindelzel Health is looking for a new colleague to join its team in Kwun Tong.\\nWhat you will do\\nAssess patients on arrival and plan their care.\\nDress wounds and watch recovery after day surgery.\\nHand over clearly at the end of every shift.\\nGive medication and record each dose accurately.\\nAudit infection control on a ward of thirty beds.\\nWhat you need\\nCurrent registration and a practising certificate.\\nA calm manner when the ward is busy.\\nThe site is a short walk from public transport.\\nWe pay for one course of your choice every year."}	-6132164557048663790	2026-12-31 00:36:52.618069+00	\N	f	-6946208290630191843	2026-12-31 00:36:52.618069+00	\N	6164029720867356590	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
8	2	closed	it is kept out by block 1: The employer asked	http://127.0.0.1:42389/job/4	http://127.0.0.1:42389/job/4	\N	\N	2026-12-31 00:36:52.620086+00	t	\N	{"title": "Senior Accountant", "posted": "2026-12-31T00:36:50Z"}	-6182343647567884460	2026-12-31 00:36:52.620086+00	\N	f	4764058637031506833	2026-12-31 00:36:52.824486+00	200	8507639884244554615	2026-12-31 00:36:52.913937+00	\N	2026-12-31 00:37:02.867065+00	0	\N	2	\N	2027-01-02 00:37:08.495795+00	blocked	\N	\N
1	3	live	\N	http://127.0.0.1:36463/job/3	http://127.0.0.1:36463/job/3	\N	\N	2026-12-31 00:36:52.611028+00	t	\N	{"title": "Lead Delivery Driver", "posted": "2026-12-31T00:36:50Z"}	3397985087240266958	2026-12-31 00:36:52.611028+00	\N	f	-3227952964768651675	2026-12-31 00:36:52.814521+00	304	7430508761966410740	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
2	3	live	\N	http://127.0.0.1:36463/job/2	http://127.0.0.1:36463/job/2	\N	\N	2026-12-31 00:36:52.611028+00	t	\N	{"title": "Junior Accountant", "posted": "2026-12-31T00:36:50Z"}	-844321512452168158	2026-12-31 00:36:52.611028+00	\N	f	-633669553557220806	2026-12-31 00:36:52.819237+00	304	8848397790856233125	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
3	3	live	\N	http://127.0.0.1:36463/job/1	http://127.0.0.1:36463/job/1	\N	\N	2026-12-31 00:36:52.611028+00	t	\N	{"title": "Lead C++ Developer", "posted": "2026-12-31T00:36:50Z"}	-2406124801002264301	2026-12-31 00:36:52.611028+00	\N	f	3980831956091409167	2026-12-31 00:36:52.827875+00	304	6677342505489976134	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
6	2	live	\N	http://127.0.0.1:42389/job/6	http://127.0.0.1:42389/job/6	\N	\N	2026-12-31 00:36:52.620086+00	t	\N	{"title": "Chef", "posted": "2026-12-31T00:36:50Z"}	5678282195110566013	2026-12-31 00:36:52.620086+00	\N	f	-5216610094401471799	2026-12-31 00:36:52.806055+00	304	-3783203718134922137	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
7	2	live	\N	http://127.0.0.1:42389/job/5	http://127.0.0.1:42389/job/5	\N	\N	2026-12-31 00:36:52.620086+00	t	\N	{"title": "Junior Delivery Driver", "posted": "2026-12-31T00:36:50Z"}	-832065291724767073	2026-12-31 00:36:52.620086+00	\N	f	-4612838928733571258	2026-12-31 00:36:52.817274+00	304	2657393310441614990	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
101	1	live	\N	http://127.0.0.1:36187/job/3	http://127.0.0.1:36187/job/3	\N	\N	2027-01-02 00:37:05.079405+00	f	\N	{"title": "C++ Developer", "posted": "2026-12-31T00:37:00Z", "salary": "HK$38,000 - 42,000 per month", "company": "Pelquinquin Robotics Ltd", "location": "Wan Chai", "description": "Pelquinquin Robotics is looking for a new colleague to join its team in Wan Chai.\\nWhat you will do\\nExtend the simulator that checks each firmware release.\\nBring up drivers for new cameras and range sensors.\\nProfile memory and latency on embedded Linux boards.\\nTune path planning together with the mechanical team.\\nWrite motion control code in C++20 for warehouse robots.\\nWhat you need\\nA sound grasp of threads and object lifetimes.\\nAt least 4 years of experience close to the hardware.\\nRosters are published a month ahead.\\nThe site is a short walk from public transport."}	-854180421050595405	2027-01-02 00:37:05.079405+00	\N	f	5193192496399680889	2027-01-02 00:37:05.079405+00	\N	-6162605328978664278	2027-01-02 00:37:06.427664+00	\N	\N	0	9	1	\N	\N	\N	\N	\N
12	4	live	\N	http://127.0.0.1:36187/1	http://127.0.0.1:36187/1	\N	\N	2026-12-31 00:36:52.658517+00	t	\N	{"title": "Baker", "company": "Oven Ltd", "description": "Bake at dawn."}	-2796352492473895947	2026-12-31 00:36:52.658517+00	\N	f	-6603906990551159036	2026-12-31 00:36:52.658517+00	\N	7932879231627824595	2026-12-31 00:36:52.913937+00	\N	\N	0	\N	1	1	2026-12-31 00:37:00.550884+00	\N	\N	\N
11	2	live	\N	http://127.0.0.1:42389/job/1	http://127.0.0.1:42389/job/1	\N	\N	2026-12-31 00:36:52.627225+00	t	\N	{"title": "高級會計 Senior Accountant", "posted": "2026-12-31T00:36:50Z"}	-6524047742707921769	2027-01-02 00:37:05.090992+00	2027-01-02 00:37:05.090992+00	f	3121829097104337479	2027-01-02 00:37:06.925367+00	200	8516207617305705831	2027-01-02 00:37:07.028014+00	\N	\N	0	\N	2	2	2027-01-02 00:37:08.495795+00	\N	\N	\N
10	2	closed	HTTP 404	http://127.0.0.1:42389/job/2	http://127.0.0.1:42389/job/2	\N	\N	2026-12-31 00:36:52.627225+00	t	\N	{"title": "Registered Nurse", "posted": "2026-12-31T00:36:50Z"}	6577490333871903899	2026-12-31 00:36:52.627225+00	\N	t	3545438088661792571	2026-12-31 00:36:52.837383+00	404	444046911571770101	2026-12-31 00:36:52.913937+00	\N	2027-01-02 00:37:07.016875+00	0	\N	2	\N	2027-01-02 00:37:08.495795+00	gone	2027-01-02 00:37:05.195392+00	\N
\.


COPY freshcrawl.alert_states (channel, region, site, state) FROM stdin;
\.


COPY freshcrawl.alerts (id, channel, region, sites, state, problem, text, at, sent_at, error) FROM stdin;
\.


COPY freshcrawl.arrivals (ad_id, site_id, unseen_at, settled_at, searchable_at) FROM stdin;
101	1	2026-12-31 00:36:52.546023+00	2027-01-02 00:37:08.495795+00	2027-01-02 00:37:08.495795+00
\.


COPY freshcrawl.backfill_errors (region, at, message) FROM stdin;
\.


COPY freshcrawl.backfills (id, region, site_id, mode, starts, ends, created_at, cursor, last_ad_id, total, done, changed, failed, finished_at) FROM stdin;
\.


COPY freshcrawl.bands (band, ad_id) FROM stdin;
-8448486677126146597	1
-1087887297688551167	1
169827901473401308	1
4591513095022142765	1
6371677869865466416	1
7374775310104905902	1
-7258953180817315945	2
-4011050964016326832	2
-2560808275203765018	2
189454683788608606	2
4496169283987105870	2
6594430964927091783	2
-7339739401524568141	3
-7042012124671542858	3
-1051875881283055088	3
-169148402506406857	3
2828887936899135494	3
5995807686252456254	3
-7282142003677836661	4
-2225802532283875810	4
3918477050502653997	4
5685124100004558895	4
5801093218934192374	4
8054375216690166537	4
-8290837052149356019	5
-6938631818242017492	5
-6774555933778539509	5
-1398207089375987927	5
4805032081349310621	5
9059786665131195603	5
-5833098567528383748	6
-3158672642844343203	6
124710495469675336	6
493506520020626081	6
2381410106681241912	6
8813486989399112716	6
-8251171125172308852	7
-7593698487422438663	7
-4780185487623213645	7
-4463454948579503752	7
858995791595864191	7
3354104173702282929	7
-8774264854661453295	9
-8183064393513041620	9
392731925600303357	9
543192299613886734	9
3496788361136596325	9
5774498870874608053	9
-2666558450293820598	12
-4311520293096846767	11
-4116160024583019671	11
-1480081468622198933	11
531715120943226794	11
542899277517793164	11
7904302357847704220	11
-8774264854661453295	101
-8183064393513041620	101
392731925600303357	101
543192299613886734	101
3496788361136596325	101
5774498870874608053	101
\.


COPY freshcrawl.batches (id, region, state, created_at, ad_ids) FROM stdin;
\.


COPY freshcrawl.blocked_ads (block_id, ad_id, site_id, job, text, erased) FROM stdin;
1	8	2	4602585402524615190	-6520355911819436770	f
\.


COPY freshcrawl.blocks (id, kind, value, terms, region, reason, erase, who, at, finished, lifted_by, lifted_at) FROM stdin;
1	url	http://127.0.0.1:42389/job/4	{127.0.0.1:42389/job/4}	\N	The employer asked	f	operator	2026-12-31 00:37:02.844812+00	t	\N	\N
\.


COPY freshcrawl.captures (owner, segment_id, start, length, seq, role) FROM stdin;
3	3	0	1545	0	trouble
101	3	1545	1348	0	list
1	3	3620	427	0	scan
2	3	4047	642	0	scan
11	3	4047	642	0	list
3	4	0	1546	0	scan
11	5	0	1088	0	good
10	5	1088	661	0	failed
3	6	0	679	0	list
2	6	0	679	0	list
1	6	0	679	0	list
5	6	679	1207	0	list
4	6	679	1207	0	list
9	6	1886	719	0	list
8	6	1886	719	0	list
7	6	1886	719	0	list
6	6	1886	719	0	list
10	6	2605	636	0	list
4	6	3241	403	0	scan
12	6	3241	403	0	list
6	6	3644	977	0	good
1	6	4621	1011	0	good
7	6	5632	1017	0	good
2	6	6649	991	0	good
8	6	7640	1000	0	good
3	6	8640	1019	0	good
9	6	9659	1016	0	good
10	6	10675	981	0	good
\.


COPY freshcrawl.contents (ad_id, fields, description, read_at, classified) FROM stdin;
4	{"title": "Junior C++ Developer", "posted": "2026-12-31T00:36:50Z", "salary": "HK$37,000 - 41,000 per month", "company": "Surzansur Robotics Ltd", "location": "Central"}	Surzansur Robotics is looking for a new colleague to join its team in Central.\nWhat you will do\nProfile memory and latency on embedded Linux boards.\nTrace rare faults from field logs to their cause.\nTune path planning together with the mechanical team.\nExtend the simulator that checks each firmware release.\nBring up drivers for new cameras and range sensors.\nWhat you need\nA sound grasp of threads and object lifetimes.\nAt least 4 years of experience close to the hardware.\nYou get twenty days of leave, and your birthday off.\nRosters are published a month ahead.	2026-12-31 00:36:52.618069+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 41000, "salary_min": 37000, "company_code": "surzansurrobotics", "country_code": "HK", "category_code": "2512", "category_path": ["2", "25", "251", "2512"], "country_codes": ["HK"], "location_code": "HK-CW", "location_path": ["HK-HKI", "HK-CW"], "salary_period": "month", "salary_source": "field", "salary_yearly": 468000, "location_names": ["Hong Kong Island", "Central and Western"], "location_point": "22.283,114.155", "location_points": ["22.283,114.155"], "salary_currency": "HKD", "experience_years": 4}
12	{"title": "Baker", "company": "Oven Ltd"}	Bake at dawn.	2026-12-31 00:36:52.658517+00	{"company_code": "oven", "category_code": "7512", "category_path": ["7", "75", "751", "7512"]}
5	{"title": "Junior Registered Nurse", "posted": "2026-12-31T00:36:50Z", "salary": "HK$31,000 - 35,000 per month", "company": "Quindelzel Health Ltd", "location": "Kwun Tong"}	Quindelzel Health is looking for a new colleague to join its team in Kwun Tong.\nWhat you will do\nAssess patients on arrival and plan their care.\nDress wounds and watch recovery after day surgery.\nHand over clearly at the end of every shift.\nGive medication and record each dose accurately.\nAudit infection control on a ward of thirty beds.\nWhat you need\nCurrent registration and a practising certificate.\nA calm manner when the ward is busy.\nThe site is a short walk from public transport.\nWe pay for one course of your choice every year.	2026-12-31 00:36:52.618069+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 35000, "salary_min": 31000, "company_code": "quindelzelhealth", "country_code": "HK", "category_code": "2221", "category_path": ["2", "22", "222", "2221"], "country_codes": ["HK"], "location_code": "HK-KT", "location_path": ["HK-KLN", "HK-KT"], "salary_period": "month", "salary_source": "field", "salary_yearly": 396000, "location_names": ["Kowloon", "Kwun Tong"], "location_point": "22.314,114.223", "location_points": ["22.314,114.223"], "salary_currency": "HKD"}
6	{"title": "Chef", "posted": "2026-12-31T00:36:50Z", "salary": "HK$22,000 - 26,000 per month", "company": "Solzanvor Dining Ltd", "location": "Wan Chai"}	Solzanvor Dining is looking for a new colleague to join its team in Wan Chai.\nWhat you will do\nOrder fish and vegetables from local growers and markets.\nLabel allergens and keep the food safety diary.\nMake stocks, sauces and fresh noodles each morning.\nCook for weddings and banquets of two hundred guests.\nRun the grill section through lunch and dinner service.\nWhat you need\nA food hygiene certificate.\nWillingness to work two weekends a month.\nMedical and dental cover starts on your first day.\nRosters are published a month ahead.	2026-12-31 00:36:52.620086+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 26000, "salary_min": 22000, "company_code": "solzanvordining", "country_code": "HK", "category_code": "3434", "category_path": ["3", "34", "343", "3434"], "country_codes": ["HK"], "location_code": "HK-WC", "location_path": ["HK-HKI", "HK-WC"], "salary_period": "month", "salary_source": "field", "salary_yearly": 288000, "location_names": ["Hong Kong Island", "Wan Chai"], "location_point": "22.278,114.176", "location_points": ["22.278,114.176"], "salary_currency": "HKD"}
1	{"title": "Lead Delivery Driver", "posted": "2026-12-31T00:36:50Z", "salary": "HK$18,000 - 22,000 per month", "company": "Dovtornar Logistics Ltd", "location": "Kowloon Bay"}	Dovtornar Logistics is looking for a new colleague to join its team in Kowloon Bay.\nWhat you will do\nHelp with the stock count on Friday afternoons.\nCheck tyres, lights and fluids before leaving the depot.\nLoad the van so that fragile cartons travel safely.\nTake chilled goods to shops and restaurants on a fixed route.\nTell dispatch early about traffic and missed stops.\nWhat you need\nA clean licence for light goods vehicles.\nThe fitness to lift parcels of up to 20 kg.\nWe pay for one course of your choice every year.\nThe site is a short walk from public transport.	2026-12-31 00:36:52.611028+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 22000, "salary_min": 18000, "company_code": "dovtornarlogistics", "country_code": "HK", "category_code": "8322", "category_path": ["8", "83", "832", "8322"], "country_codes": ["HK"], "location_code": "HK-KT", "location_path": ["HK-KLN", "HK-KT"], "salary_period": "month", "salary_source": "field", "salary_yearly": 240000, "location_names": ["Kowloon", "Kwun Tong"], "location_point": "22.314,114.223", "location_points": ["22.314,114.223"], "salary_currency": "HKD"}
9	{"title": "C++ Developer", "posted": "2026-12-31T00:36:50Z", "salary": "HK$38,000 - 42,000 per month", "company": "Pelquinquin Robotics Ltd", "location": "Wan Chai"}	Pelquinquin Robotics is looking for a new colleague to join its team in Wan Chai.\nWhat you will do\nExtend the simulator that checks each firmware release.\nBring up drivers for new cameras and range sensors.\nProfile memory and latency on embedded Linux boards.\nTune path planning together with the mechanical team.\nWrite motion control code in C++20 for warehouse robots.\nWhat you need\nA sound grasp of threads and object lifetimes.\nAt least 4 years of experience close to the hardware.\nRosters are published a month ahead.\nThe site is a short walk from public transport.	2026-12-31 00:36:52.620086+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 42000, "salary_min": 38000, "company_code": "pelquinquinrobotics", "country_code": "HK", "category_code": "2512", "category_path": ["2", "25", "251", "2512"], "country_codes": ["HK"], "location_code": "HK-WC", "location_path": ["HK-HKI", "HK-WC"], "salary_period": "month", "salary_source": "field", "salary_yearly": 480000, "location_names": ["Hong Kong Island", "Wan Chai"], "location_point": "22.278,114.176", "location_points": ["22.278,114.176"], "salary_currency": "HKD", "experience_years": 4}
7	{"title": "Junior Delivery Driver", "posted": "2026-12-31T00:36:50Z", "salary": "HK$19,000 - 23,000 per month", "company": "Jandeltor Logistics Ltd", "location": "Kwun Tong"}	Jandeltor Logistics is looking for a new colleague to join its team in Kwun Tong.\nWhat you will do\nCheck tyres, lights and fluids before leaving the depot.\nTake chilled goods to shops and restaurants on a fixed route.\nHelp with the stock count on Friday afternoons.\nCollect signatures and returns with a handheld scanner.\nTell dispatch early about traffic and missed stops.\nWhat you need\nA clean licence for light goods vehicles.\nThe fitness to lift parcels of up to 20 kg.\nPay is reviewed twice a year against clear goals.\nYou get twenty days of leave, and your birthday off.	2026-12-31 00:36:52.620086+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 23000, "salary_min": 19000, "company_code": "jandeltorlogistics", "country_code": "HK", "category_code": "8322", "category_path": ["8", "83", "832", "8322"], "country_codes": ["HK"], "location_code": "HK-KT", "location_path": ["HK-KLN", "HK-KT"], "salary_period": "month", "salary_source": "field", "salary_yearly": 252000, "location_names": ["Kowloon", "Kwun Tong"], "location_point": "22.314,114.223", "location_points": ["22.314,114.223"], "salary_currency": "HKD"}
2	{"title": "Junior Accountant", "posted": "2026-12-31T00:36:50Z", "salary": "HK$26,000 - 30,000 per month", "company": "Valsurlum Trading Ltd", "location": "Kwun Tong"}	Valsurlum Trading is looking for a new colleague to join its team in Kwun Tong.\nWhat you will do\nKeep the register of fixed assets up to date.\nExplain budget variances to department heads.\nReconcile bank accounts in several currencies.\nCheck supplier invoices against purchase orders.\nForecast cash flow for the coming quarter.\nWhat you need\nA degree in accounting or finance.\nConfidence with spreadsheets and a ledger package.\nPay is reviewed twice a year against clear goals.\nYou get twenty days of leave, and your birthday off.	2026-12-31 00:36:52.611028+00	{"education": "bachelor", "posted_at": "2026-12-31T00:36:50Z", "salary_max": 30000, "salary_min": 26000, "company_code": "valsurlumtrading", "country_code": "HK", "category_code": "3313", "category_path": ["3", "33", "331", "3313"], "country_codes": ["HK"], "location_code": "HK-KT", "location_path": ["HK-KLN", "HK-KT"], "salary_period": "month", "salary_source": "field", "salary_yearly": 336000, "location_names": ["Kowloon", "Kwun Tong"], "location_point": "22.314,114.223", "location_points": ["22.314,114.223"], "salary_currency": "HKD"}
8	{"title": "Senior Accountant", "posted": "2026-12-31T00:36:50Z", "salary": "HK$29,000 - 33,000 per month", "company": "Verkelsel Trading Ltd", "location": "Central"}	Verkelsel Trading is looking for a new colleague to join its team in Central.\nWhat you will do\nExplain budget variances to department heads.\nForecast cash flow for the coming quarter.\nPrepare tax returns and answer the auditors' questions.\nClose the books each month for three subsidiaries.\nReconcile bank accounts in several currencies.\nWhat you need\nA degree in accounting or finance.\nConfidence with spreadsheets and a ledger package.\nThe site is a short walk from public transport.\nYou get twenty days of leave, and your birthday off.	2026-12-31 00:36:52.620086+00	{"education": "bachelor", "posted_at": "2026-12-31T00:36:50Z", "salary_max": 33000, "salary_min": 29000, "company_code": "verkelseltrading", "country_code": "HK", "category_code": "2411", "category_path": ["2", "24", "241", "2411"], "country_codes": ["HK"], "location_code": "HK-CW", "location_path": ["HK-HKI", "HK-CW"], "salary_period": "month", "salary_source": "field", "salary_yearly": 372000, "location_names": ["Hong Kong Island", "Central and Western"], "location_point": "22.283,114.155", "location_points": ["22.283,114.155"], "salary_currency": "HKD"}
3	{"title": "Lead C++ Developer", "posted": "2026-12-31T00:36:50Z", "salary": "HK$36,000 - 40,000 per month", "company": "Lanfalkir Robotics Ltd", "location": "Tai Po"}	Lanfalkir Robotics is looking for a new colleague to join its team in Tai Po.\nWhat you will do\nProfile memory and latency on embedded Linux boards.\nTrace rare faults from field logs to their cause.\nExtend the simulator that checks each firmware release.\nTune path planning together with the mechanical team.\nWrite motion control code in C++20 for warehouse robots.\nWhat you need\nA sound grasp of threads and object lifetimes.\nAt least 4 years of experience close to the hardware.\nRosters are published a month ahead.\nMedical and dental cover starts on your first day.	2026-12-31 00:36:52.611028+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 40000, "salary_min": 36000, "company_code": "lanfalkirrobotics", "country_code": "HK", "category_code": "2512", "category_path": ["2", "25", "251", "2512"], "country_codes": ["HK"], "location_code": "HK-TP", "location_path": ["HK-NT", "HK-TP"], "salary_period": "month", "salary_source": "field", "salary_yearly": 456000, "location_names": ["New Territories", "Tai Po"], "location_point": "22.45,114.168", "location_points": ["22.45,114.168"], "salary_currency": "HKD", "experience_years": 4}
10	{"title": "Registered Nurse", "posted": "2026-12-31T00:36:50Z", "salary": "HK$31,000 - 35,000 per month", "company": "Drawennar Health Ltd", "location": "Central"}	Drawennar Health is looking for a new colleague to join its team in Central.\nWhat you will do\nGive medication and record each dose accurately.\nDress wounds and watch recovery after day surgery.\nExplain discharge plans to patients and their families.\nRun the weekly vaccination clinic.\nHand over clearly at the end of every shift.\nWhat you need\nCurrent registration and a practising certificate.\nA calm manner when the ward is busy.\nPay is reviewed twice a year against clear goals.\nMedical and dental cover starts on your first day.	2026-12-31 00:36:52.627225+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 35000, "salary_min": 31000, "company_code": "drawennarhealth", "country_code": "HK", "category_code": "2221", "category_path": ["2", "22", "222", "2221"], "country_codes": ["HK"], "location_code": "HK-CW", "location_path": ["HK-HKI", "HK-CW"], "salary_period": "month", "salary_source": "field", "salary_yearly": 396000, "location_names": ["Hong Kong Island", "Central and Western"], "location_point": "22.283,114.155", "location_points": ["22.283,114.155"], "salary_currency": "HKD"}
101	{"title": "C++ Developer", "posted": "2026-12-31T00:37:00Z", "salary": "HK$38,000 - 42,000 per month", "company": "Pelquinquin Robotics Ltd", "location": "Wan Chai"}	Pelquinquin Robotics is looking for a new colleague to join its team in Wan Chai.\nWhat you will do\nExtend the simulator that checks each firmware release.\nBring up drivers for new cameras and range sensors.\nProfile memory and latency on embedded Linux boards.\nTune path planning together with the mechanical team.\nWrite motion control code in C++20 for warehouse robots.\nWhat you need\nA sound grasp of threads and object lifetimes.\nAt least 4 years of experience close to the hardware.\nRosters are published a month ahead.\nThe site is a short walk from public transport.	2027-01-02 00:37:05.079405+00	{"posted_at": "2026-12-31T00:37:00Z", "salary_max": 42000, "salary_min": 38000, "company_code": "pelquinquinrobotics", "country_code": "HK", "category_code": "2512", "category_path": ["2", "25", "251", "2512"], "country_codes": ["HK"], "location_code": "HK-WC", "location_path": ["HK-HKI", "HK-WC"], "salary_period": "month", "salary_source": "field", "salary_yearly": 480000, "location_names": ["Hong Kong Island", "Wan Chai"], "location_point": "22.278,114.176", "location_points": ["22.278,114.176"], "salary_currency": "HKD", "experience_years": 4}
11	{"title": "高級會計 Senior Accountant", "posted": "2026-12-31T00:36:50Z", "salary": "HK$23,000 - 27,000 per month", "company": "Venbrimar Marine Ltd", "location": "Sha Tin"}	Venbrimar Marine is looking for a new colleague to join its team in Sha Tin.\nWhat you will do\nRepair railings, ramps and pipework on vessels in dock.\nGrind and inspect seams before they go for testing.\nShow apprentices how to prepare a clean joint.\nJoin steel and aluminium hull plates by MIG and TIG.\nRead fabrication drawings and mark out the cuts.\nWhat you need\nA trade certificate in metal fabrication.\nAt least 2 years of experience in a workshop or shipyard.\nPay is reviewed twice a year against clear goals.\nMedical and dental cover starts on your first day.	2027-01-02 00:37:05.090992+00	{"posted_at": "2026-12-31T00:36:50Z", "salary_max": 27000, "salary_min": 23000, "company_code": "venbrimarmarine", "country_code": "HK", "category_code": "2411", "category_path": ["2", "24", "241", "2411"], "country_codes": ["HK"], "location_code": "HK-ST", "location_path": ["HK-NT", "HK-ST"], "salary_period": "month", "salary_source": "field", "salary_yearly": 300000, "location_names": ["New Territories", "Sha Tin"], "location_point": "22.383,114.19", "location_points": ["22.383,114.19"], "salary_currency": "HKD", "experience_years": 2}
\.


COPY freshcrawl.crawldb (id, ad_id, due, fetched_at, modified_at, failing_since, site_id, host_id, score, interval_s, status, hops, retries, http_status, fixed_interval, url, reason, signature, etag, last_modified, metadata, barred) FROM stdin;
-4032492786812367217	4	\N	2026-12-31 00:36:52.618069+00	2026-12-31 00:36:52.618069+00	\N	1	1	1	\N	2	1	0	\N	f	http://127.0.0.1:36187/job/2	\N	\N	\N	\N	\N	f
-6946208290630191843	5	\N	2026-12-31 00:36:52.618069+00	2026-12-31 00:36:52.618069+00	\N	1	1	1	\N	2	1	0	\N	f	http://127.0.0.1:36187/job/1	\N	\N	\N	\N	\N	f
-6603906990551159036	12	\N	2026-12-31 00:36:52.658517+00	2026-12-31 00:36:52.658517+00	\N	4	1	1	\N	2	1	0	\N	f	http://127.0.0.1:36187/1	\N	\N	\N	\N	\N	f
5193192496399680889	101	\N	2027-01-02 00:37:05.079405+00	2027-01-02 00:37:05.079405+00	\N	1	1	1	\N	2	1	0	\N	f	http://127.0.0.1:36187/job/3	\N	\N	\N	\N	\N	f
-3227952964768651675	1	2027-01-03 00:37:06.941132+00	2027-01-02 00:37:06.941132+00	2026-12-31 00:36:52.814521+00	\N	3	2	1	\N	6	1	0	304	f	http://127.0.0.1:36463/job/3	\N	\N	W/"3-1798677410"	Thu, 31 Dec 2026 00:36:50 GMT	\N	f
-633669553557220806	2	2027-01-03 00:37:06.941504+00	2027-01-02 00:37:06.941504+00	2026-12-31 00:36:52.819237+00	\N	3	2	1	\N	6	1	0	304	f	http://127.0.0.1:36463/job/2	\N	\N	W/"2-1798677410"	Thu, 31 Dec 2026 00:36:50 GMT	\N	f
3980831956091409167	3	2027-01-03 00:37:06.953225+00	2027-01-02 00:37:06.953225+00	2026-12-31 00:36:52.827875+00	\N	3	2	1	\N	6	1	0	304	f	http://127.0.0.1:36463/job/1	\N	\N	W/"1-1798677410"	Thu, 31 Dec 2026 00:36:50 GMT	\N	f
-5216610094401471799	6	2027-01-03 00:37:06.946523+00	2027-01-02 00:37:06.946523+00	2026-12-31 00:36:52.806055+00	\N	2	3	1	\N	6	1	0	304	f	http://127.0.0.1:42389/job/6	\N	\N	W/"6-1798677410"	Thu, 31 Dec 2026 00:36:50 GMT	\N	f
-4612838928733571258	7	2027-01-03 00:37:06.946121+00	2027-01-02 00:37:06.946121+00	2026-12-31 00:36:52.817274+00	\N	2	3	1	\N	6	1	0	304	f	http://127.0.0.1:42389/job/5	\N	\N	W/"5-1798677410"	Thu, 31 Dec 2026 00:36:50 GMT	\N	f
-6568311366912719715	9	2027-01-03 00:37:06.958367+00	2027-01-02 00:37:06.958367+00	2026-12-31 00:36:52.834626+00	\N	2	3	1	\N	6	1	0	304	f	http://127.0.0.1:42389/job/3	\N	\N	W/"3-1798677410"	Thu, 31 Dec 2026 00:36:50 GMT	\N	f
3121829097104337479	11	2027-01-03 00:37:06.925367+00	2027-01-02 00:37:06.925367+00	2027-01-02 00:37:06.925367+00	\N	2	3	1	\N	2	1	0	200	f	http://127.0.0.1:42389/job/1	\N	\N	W/"1-1798677420"	Thu, 31 Dec 2026 00:37:00 GMT	\N	f
3545438088661792571	10	\N	2027-01-02 00:37:06.937388+00	2026-12-31 00:36:52.837383+00	\N	2	3	1	\N	3	1	0	404	f	http://127.0.0.1:42389/job/2	HTTP 404	\N	\N	\N	\N	f
4764058637031506833	8	\N	2026-12-31 00:36:52.824486+00	2026-12-31 00:36:52.824486+00	\N	2	3	1	\N	3	1	0	200	f	http://127.0.0.1:42389/job/4	\N	\N	W/"4-1798677410"	Thu, 31 Dec 2026 00:36:50 GMT	\N	f
\.


COPY freshcrawl.cycles (id, region, name, started_at, run_began, run_ended) FROM stdin;
1	hk	e0f514333ad3452194431e559712279a	2026-12-31 00:36:51.442894+00	\N	\N
2	hk	0c00f9221bac4ad38a1c48c33c464a0e	2027-01-02 00:37:03.88704+00	\N	\N
\.


COPY freshcrawl.downloads (ad_id, site_id, host_id, priority, attempts) FROM stdin;
\.


COPY freshcrawl.failed_logins (site_id, settings, failures, next_try, problem) FROM stdin;
\.


COPY freshcrawl.feed (seq, next_seq, ad_id, digest, replaced_by, at, region, op, cause, copies) FROM stdin;
1798677420560814	\N	1	3667622498166607275	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560815	\N	2	474760293052608145	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560816	\N	3	2393372249550708039	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560817	\N	4	6613503692372519561	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560818	\N	5	-4998508196653111525	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560819	\N	6	-8799938142836455139	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560820	\N	7	2935167548686420189	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560825	\N	12	8771210273564690316	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677423123271	\N	8	\N	\N	2026-12-31 00:37:03.118872+00	hk	closed	blocked	\N
1798677420560821	1798677423123271	8	-7318198396051943458	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677428499535	\N	9	-1376596073802238674	\N	2027-01-02 00:37:08.495795+00	hk	updated	\N	{101}
1798677428499536	\N	11	3180963698108277978	\N	2027-01-02 00:37:08.495795+00	hk	updated	\N	\N
1798677428499537	\N	10	\N	\N	2027-01-02 00:37:08.495795+00	hk	closed	gone	\N
1798677420560822	1798677428499535	9	2136595061643482701	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560824	1798677428499536	11	-2909287889623476746	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
1798677420560823	1798677428499537	10	-1853168239011168752	\N	2026-12-31 00:37:00.550884+00	hk	new	\N	\N
\.


COPY freshcrawl.feed_documents (ad_id, digest, doc) FROM stdin;
1	3667622498166607275	{"id":"1","url":"http://127.0.0.1:36463/job/3","region":"hk","site":"mended","title":"Lead Delivery Driver","company":"Dovtornar Logistics Ltd","description":"Dovtornar Logistics is looking for a new colleague to join its team in Kowloon Bay.\\nWhat you will do\\nHelp with the stock count on Friday afternoons.\\nCheck tyres, lights and fluids before leaving the depot.\\nLoad the van so that fragile cartons travel safely.\\nTake chilled goods to shops and restaurants on a fixed route.\\nTell dispatch early about traffic and missed stops.\\nWhat you need\\nA clean licence for light goods vehicles.\\nThe fitness to lift parcels of up to 20 kg.\\nWe pay for one course of your choice every year.\\nThe site is a short walk from public transport.","location":"Kowloon Bay","location_code":"HK-KT","location_path":["HK-KLN","HK-KT"],"location_names":["Kowloon","Kwun Tong"],"category_code":"8322","category_path":["8","83","832","8322"],"salary":"HK$18,000 - 22,000 per month","salary_min":18000,"salary_max":22000,"salary_currency":"HKD","salary_period":"month","salary_yearly":240000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.314,114.223","location_points":["22.314,114.223"],"salary_source":"field","description_html":"<p>Dovtornar Logistics is looking for a new colleague to join its team in Kowloon Bay.</p><p>What you will do</p><p>Help with the stock count on Friday afternoons.</p><p>Check tyres, lights and fluids before leaving the depot.</p><p>Load the van so that fragile cartons travel safely.</p><p>Take chilled goods to shops and restaurants on a fixed route.</p><p>Tell dispatch early about traffic and missed stops.</p><p>What you need</p><p>A clean licence for light goods vehicles.</p><p>The fitness to lift parcels of up to 20 kg.</p><p>We pay for one course of your choice every year.</p><p>The site is a short walk from public transport.</p>","company_code":"dovtornarlogistics","company_name":"Dovtornar Logistics Ltd"}
2	474760293052608145	{"id":"2","url":"http://127.0.0.1:36463/job/2","region":"hk","site":"mended","title":"Junior Accountant","company":"Valsurlum Trading Ltd","description":"Valsurlum Trading is looking for a new colleague to join its team in Kwun Tong.\\nWhat you will do\\nKeep the register of fixed assets up to date.\\nExplain budget variances to department heads.\\nReconcile bank accounts in several currencies.\\nCheck supplier invoices against purchase orders.\\nForecast cash flow for the coming quarter.\\nWhat you need\\nA degree in accounting or finance.\\nConfidence with spreadsheets and a ledger package.\\nPay is reviewed twice a year against clear goals.\\nYou get twenty days of leave, and your birthday off.","location":"Kwun Tong","location_code":"HK-KT","location_path":["HK-KLN","HK-KT"],"location_names":["Kowloon","Kwun Tong"],"category_code":"3313","category_path":["3","33","331","3313"],"education":"bachelor","salary":"HK$26,000 - 30,000 per month","salary_min":26000,"salary_max":30000,"salary_currency":"HKD","salary_period":"month","salary_yearly":336000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.314,114.223","location_points":["22.314,114.223"],"salary_source":"field","description_html":"<p>Valsurlum Trading is looking for a new colleague to join its team in Kwun Tong.</p><p>What you will do</p><p>Keep the register of fixed assets up to date.</p><p>Explain budget variances to department heads.</p><p>Reconcile bank accounts in several currencies.</p><p>Check supplier invoices against purchase orders.</p><p>Forecast cash flow for the coming quarter.</p><p>What you need</p><p>A degree in accounting or finance.</p><p>Confidence with spreadsheets and a ledger package.</p><p>Pay is reviewed twice a year against clear goals.</p><p>You get twenty days of leave, and your birthday off.</p>","company_code":"valsurlumtrading","company_name":"Valsurlum Trading Ltd"}
3	2393372249550708039	{"id":"3","url":"http://127.0.0.1:36463/job/1","region":"hk","site":"mended","title":"Lead C++ Developer","company":"Lanfalkir Robotics Ltd","description":"Lanfalkir Robotics is looking for a new colleague to join its team in Tai Po.\\nWhat you will do\\nProfile memory and latency on embedded Linux boards.\\nTrace rare faults from field logs to their cause.\\nExtend the simulator that checks each firmware release.\\nTune path planning together with the mechanical team.\\nWrite motion control code in C++20 for warehouse robots.\\nWhat you need\\nA sound grasp of threads and object lifetimes.\\nAt least 4 years of experience close to the hardware.\\nRosters are published a month ahead.\\nMedical and dental cover starts on your first day.","location":"Tai Po","location_code":"HK-TP","location_path":["HK-NT","HK-TP"],"location_names":["New Territories","Tai Po"],"category_code":"2512","category_path":["2","25","251","2512"],"experience_years":4,"salary":"HK$36,000 - 40,000 per month","salary_min":36000,"salary_max":40000,"salary_currency":"HKD","salary_period":"month","salary_yearly":456000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.45,114.168","location_points":["22.45,114.168"],"salary_source":"field","description_html":"<p>Lanfalkir Robotics is looking for a new colleague to join its team in Tai Po.</p><p>What you will do</p><p>Profile memory and latency on embedded Linux boards.</p><p>Trace rare faults from field logs to their cause.</p><p>Extend the simulator that checks each firmware release.</p><p>Tune path planning together with the mechanical team.</p><p>Write motion control code in C++20 for warehouse robots.</p><p>What you need</p><p>A sound grasp of threads and object lifetimes.</p><p>At least 4 years of experience close to the hardware.</p><p>Rosters are published a month ahead.</p><p>Medical and dental cover starts on your first day.</p>","company_code":"lanfalkirrobotics","company_name":"Lanfalkir Robotics Ltd"}
4	6613503692372519561	{"id":"4","url":"http://127.0.0.1:36187/job/2","region":"hk","site":"api","title":"Junior C++ Developer","company":"Surzansur Robotics Ltd","description":"Surzansur Robotics is looking for a new colleague to join its team in Central.\\nWhat you will do\\nProfile memory and latency on embedded Linux boards.\\nTrace rare faults from field logs to their cause.\\nTune path planning together with the mechanical team.\\nExtend the simulator that checks each firmware release.\\nBring up drivers for new cameras and range sensors.\\nWhat you need\\nA sound grasp of threads and object lifetimes.\\nAt least 4 years of experience close to the hardware.\\nYou get twenty days of leave, and your birthday off.\\nRosters are published a month ahead.","location":"Central","location_code":"HK-CW","location_path":["HK-HKI","HK-CW"],"location_names":["Hong Kong Island","Central and Western"],"category_code":"2512","category_path":["2","25","251","2512"],"experience_years":4,"salary":"HK$37,000 - 41,000 per month","salary_min":37000,"salary_max":41000,"salary_currency":"HKD","salary_period":"month","salary_yearly":468000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.283,114.155","location_points":["22.283,114.155"],"salary_source":"field","description_html":"<p>Surzansur Robotics is looking for a new colleague to join its team in Central.</p><p>What you will do</p><p>Profile memory and latency on embedded Linux boards.</p><p>Trace rare faults from field logs to their cause.</p><p>Tune path planning together with the mechanical team.</p><p>Extend the simulator that checks each firmware release.</p><p>Bring up drivers for new cameras and range sensors.</p><p>What you need</p><p>A sound grasp of threads and object lifetimes.</p><p>At least 4 years of experience close to the hardware.</p><p>You get twenty days of leave, and your birthday off.</p><p>Rosters are published a month ahead.</p>","company_code":"surzansurrobotics","company_name":"Surzansur Robotics Ltd"}
5	-4998508196653111525	{"id":"5","url":"http://127.0.0.1:36187/job/1","region":"hk","site":"api","title":"Junior Registered Nurse","company":"Quindelzel Health Ltd","description":"Quindelzel Health is looking for a new colleague to join its team in Kwun Tong.\\nWhat you will do\\nAssess patients on arrival and plan their care.\\nDress wounds and watch recovery after day surgery.\\nHand over clearly at the end of every shift.\\nGive medication and record each dose accurately.\\nAudit infection control on a ward of thirty beds.\\nWhat you need\\nCurrent registration and a practising certificate.\\nA calm manner when the ward is busy.\\nThe site is a short walk from public transport.\\nWe pay for one course of your choice every year.","location":"Kwun Tong","location_code":"HK-KT","location_path":["HK-KLN","HK-KT"],"location_names":["Kowloon","Kwun Tong"],"category_code":"2221","category_path":["2","22","222","2221"],"salary":"HK$31,000 - 35,000 per month","salary_min":31000,"salary_max":35000,"salary_currency":"HKD","salary_period":"month","salary_yearly":396000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.314,114.223","location_points":["22.314,114.223"],"salary_source":"field","description_html":"<p>Quindelzel Health is looking for a new colleague to join its team in Kwun Tong.</p><p>What you will do</p><p>Assess patients on arrival and plan their care.</p><p>Dress wounds and watch recovery after day surgery.</p><p>Hand over clearly at the end of every shift.</p><p>Give medication and record each dose accurately.</p><p>Audit infection control on a ward of thirty beds.</p><p>What you need</p><p>Current registration and a practising certificate.</p><p>A calm manner when the ward is busy.</p><p>The site is a short walk from public transport.</p><p>We pay for one course of your choice every year.</p>","company_code":"quindelzelhealth","company_name":"Quindelzel Health Ltd"}
11	-2909287889623476746	{"id":"11","url":"http://127.0.0.1:42389/job/1","region":"hk","site":"jobs","title":"Lead Welder","company":"Venbrimar Marine Ltd","description":"Venbrimar Marine is looking for a new colleague to join its team in Sha Tin.\\nWhat you will do\\nRepair railings, ramps and pipework on vessels in dock.\\nGrind and inspect seams before they go for testing.\\nShow apprentices how to prepare a clean joint.\\nJoin steel and aluminium hull plates by MIG and TIG.\\nRead fabrication drawings and mark out the cuts.\\nWhat you need\\nA trade certificate in metal fabrication.\\nAt least 2 years of experience in a workshop or shipyard.\\nPay is reviewed twice a year against clear goals.\\nMedical and dental cover starts on your first day.","location":"Sha Tin","location_code":"HK-ST","location_path":["HK-NT","HK-ST"],"location_names":["New Territories","Sha Tin"],"category_code":"7212","category_path":["7","72","721","7212"],"experience_years":2,"salary":"HK$23,000 - 27,000 per month","salary_min":23000,"salary_max":27000,"salary_currency":"HKD","salary_period":"month","salary_yearly":300000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.383,114.19","location_points":["22.383,114.19"],"salary_source":"field","description_html":"<p>Venbrimar Marine is looking for a new colleague to join its team in Sha Tin.</p><p>What you will do</p><p>Repair railings, ramps and pipework on vessels in dock.</p><p>Grind and inspect seams before they go for testing.</p><p>Show apprentices how to prepare a clean joint.</p><p>Join steel and aluminium hull plates by MIG and TIG.</p><p>Read fabrication drawings and mark out the cuts.</p><p>What you need</p><p>A trade certificate in metal fabrication.</p><p>At least 2 years of experience in a workshop or shipyard.</p><p>Pay is reviewed twice a year against clear goals.</p><p>Medical and dental cover starts on your first day.</p>","company_code":"venbrimarmarine","company_name":"Venbrimar Marine Ltd"}
12	8771210273564690316	{"id":"12","url":"http://127.0.0.1:36187/1","region":"hk","site":"partner","title":"Baker","company":"Oven Ltd","description":"Bake at dawn.","category_code":"7512","category_path":["7","75","751","7512"],"first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","description_html":"<p>Bake at dawn.</p>","company_code":"oven","company_name":"Oven Ltd"}
6	-8799938142836455139	{"id":"6","url":"http://127.0.0.1:42389/job/6","region":"hk","site":"jobs","title":"Chef","company":"Solzanvor Dining Ltd","description":"Solzanvor Dining is looking for a new colleague to join its team in Wan Chai.\\nWhat you will do\\nOrder fish and vegetables from local growers and markets.\\nLabel allergens and keep the food safety diary.\\nMake stocks, sauces and fresh noodles each morning.\\nCook for weddings and banquets of two hundred guests.\\nRun the grill section through lunch and dinner service.\\nWhat you need\\nA food hygiene certificate.\\nWillingness to work two weekends a month.\\nMedical and dental cover starts on your first day.\\nRosters are published a month ahead.","location":"Wan Chai","location_code":"HK-WC","location_path":["HK-HKI","HK-WC"],"location_names":["Hong Kong Island","Wan Chai"],"category_code":"3434","category_path":["3","34","343","3434"],"salary":"HK$22,000 - 26,000 per month","salary_min":22000,"salary_max":26000,"salary_currency":"HKD","salary_period":"month","salary_yearly":288000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.278,114.176","location_points":["22.278,114.176"],"salary_source":"field","description_html":"<p>Solzanvor Dining is looking for a new colleague to join its team in Wan Chai.</p><p>What you will do</p><p>Order fish and vegetables from local growers and markets.</p><p>Label allergens and keep the food safety diary.</p><p>Make stocks, sauces and fresh noodles each morning.</p><p>Cook for weddings and banquets of two hundred guests.</p><p>Run the grill section through lunch and dinner service.</p><p>What you need</p><p>A food hygiene certificate.</p><p>Willingness to work two weekends a month.</p><p>Medical and dental cover starts on your first day.</p><p>Rosters are published a month ahead.</p>","company_code":"solzanvordining","company_name":"Solzanvor Dining Ltd"}
7	2935167548686420189	{"id":"7","url":"http://127.0.0.1:42389/job/5","region":"hk","site":"jobs","title":"Junior Delivery Driver","company":"Jandeltor Logistics Ltd","description":"Jandeltor Logistics is looking for a new colleague to join its team in Kwun Tong.\\nWhat you will do\\nCheck tyres, lights and fluids before leaving the depot.\\nTake chilled goods to shops and restaurants on a fixed route.\\nHelp with the stock count on Friday afternoons.\\nCollect signatures and returns with a handheld scanner.\\nTell dispatch early about traffic and missed stops.\\nWhat you need\\nA clean licence for light goods vehicles.\\nThe fitness to lift parcels of up to 20 kg.\\nPay is reviewed twice a year against clear goals.\\nYou get twenty days of leave, and your birthday off.","location":"Kwun Tong","location_code":"HK-KT","location_path":["HK-KLN","HK-KT"],"location_names":["Kowloon","Kwun Tong"],"category_code":"8322","category_path":["8","83","832","8322"],"salary":"HK$19,000 - 23,000 per month","salary_min":19000,"salary_max":23000,"salary_currency":"HKD","salary_period":"month","salary_yearly":252000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.314,114.223","location_points":["22.314,114.223"],"salary_source":"field","description_html":"<p>Jandeltor Logistics is looking for a new colleague to join its team in Kwun Tong.</p><p>What you will do</p><p>Check tyres, lights and fluids before leaving the depot.</p><p>Take chilled goods to shops and restaurants on a fixed route.</p><p>Help with the stock count on Friday afternoons.</p><p>Collect signatures and returns with a handheld scanner.</p><p>Tell dispatch early about traffic and missed stops.</p><p>What you need</p><p>A clean licence for light goods vehicles.</p><p>The fitness to lift parcels of up to 20 kg.</p><p>Pay is reviewed twice a year against clear goals.</p><p>You get twenty days of leave, and your birthday off.</p>","company_code":"jandeltorlogistics","company_name":"Jandeltor Logistics Ltd"}
8	-7318198396051943458	{"id":"8","url":"http://127.0.0.1:42389/job/4","region":"hk","site":"jobs","title":"Senior Accountant","company":"Verkelsel Trading Ltd","description":"Verkelsel Trading is looking for a new colleague to join its team in Central.\\nWhat you will do\\nExplain budget variances to department heads.\\nForecast cash flow for the coming quarter.\\nPrepare tax returns and answer the auditors' questions.\\nClose the books each month for three subsidiaries.\\nReconcile bank accounts in several currencies.\\nWhat you need\\nA degree in accounting or finance.\\nConfidence with spreadsheets and a ledger package.\\nThe site is a short walk from public transport.\\nYou get twenty days of leave, and your birthday off.","location":"Central","location_code":"HK-CW","location_path":["HK-HKI","HK-CW"],"location_names":["Hong Kong Island","Central and Western"],"category_code":"2411","category_path":["2","24","241","2411"],"education":"bachelor","salary":"HK$29,000 - 33,000 per month","salary_min":29000,"salary_max":33000,"salary_currency":"HKD","salary_period":"month","salary_yearly":372000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.283,114.155","location_points":["22.283,114.155"],"salary_source":"field","description_html":"<p>Verkelsel Trading is looking for a new colleague to join its team in Central.</p><p>What you will do</p><p>Explain budget variances to department heads.</p><p>Forecast cash flow for the coming quarter.</p><p>Prepare tax returns and answer the auditors' questions.</p><p>Close the books each month for three subsidiaries.</p><p>Reconcile bank accounts in several currencies.</p><p>What you need</p><p>A degree in accounting or finance.</p><p>Confidence with spreadsheets and a ledger package.</p><p>The site is a short walk from public transport.</p><p>You get twenty days of leave, and your birthday off.</p>","company_code":"verkelseltrading","company_name":"Verkelsel Trading Ltd"}
9	2136595061643482701	{"id":"9","url":"http://127.0.0.1:42389/job/3","region":"hk","site":"jobs","title":"C++ Developer","company":"Pelquinquin Robotics Ltd","description":"Pelquinquin Robotics is looking for a new colleague to join its team in Wan Chai.\\nWhat you will do\\nExtend the simulator that checks each firmware release.\\nBring up drivers for new cameras and range sensors.\\nProfile memory and latency on embedded Linux boards.\\nTune path planning together with the mechanical team.\\nWrite motion control code in C++20 for warehouse robots.\\nWhat you need\\nA sound grasp of threads and object lifetimes.\\nAt least 4 years of experience close to the hardware.\\nRosters are published a month ahead.\\nThe site is a short walk from public transport.","location":"Wan Chai","location_code":"HK-WC","location_path":["HK-HKI","HK-WC"],"location_names":["Hong Kong Island","Wan Chai"],"category_code":"2512","category_path":["2","25","251","2512"],"experience_years":4,"salary":"HK$38,000 - 42,000 per month","salary_min":38000,"salary_max":42000,"salary_currency":"HKD","salary_period":"month","salary_yearly":480000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.278,114.176","location_points":["22.278,114.176"],"salary_source":"field","description_html":"<p>Pelquinquin Robotics is looking for a new colleague to join its team in Wan Chai.</p><p>What you will do</p><p>Extend the simulator that checks each firmware release.</p><p>Bring up drivers for new cameras and range sensors.</p><p>Profile memory and latency on embedded Linux boards.</p><p>Tune path planning together with the mechanical team.</p><p>Write motion control code in C++20 for warehouse robots.</p><p>What you need</p><p>A sound grasp of threads and object lifetimes.</p><p>At least 4 years of experience close to the hardware.</p><p>Rosters are published a month ahead.</p><p>The site is a short walk from public transport.</p>","company_code":"pelquinquinrobotics","company_name":"Pelquinquin Robotics Ltd"}
10	-1853168239011168752	{"id":"10","url":"http://127.0.0.1:42389/job/2","region":"hk","site":"jobs","title":"Registered Nurse","company":"Drawennar Health Ltd","description":"Drawennar Health is looking for a new colleague to join its team in Central.\\nWhat you will do\\nGive medication and record each dose accurately.\\nDress wounds and watch recovery after day surgery.\\nExplain discharge plans to patients and their families.\\nRun the weekly vaccination clinic.\\nHand over clearly at the end of every shift.\\nWhat you need\\nCurrent registration and a practising certificate.\\nA calm manner when the ward is busy.\\nPay is reviewed twice a year against clear goals.\\nMedical and dental cover starts on your first day.","location":"Central","location_code":"HK-CW","location_path":["HK-HKI","HK-CW"],"location_names":["Hong Kong Island","Central and Western"],"category_code":"2221","category_path":["2","22","222","2221"],"salary":"HK$31,000 - 35,000 per month","salary_min":31000,"salary_max":35000,"salary_currency":"HKD","salary_period":"month","salary_yearly":396000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","country_code":"HK","country_codes":["HK"],"location_point":"22.283,114.155","location_points":["22.283,114.155"],"salary_source":"field","description_html":"<p>Drawennar Health is looking for a new colleague to join its team in Central.</p><p>What you will do</p><p>Give medication and record each dose accurately.</p><p>Dress wounds and watch recovery after day surgery.</p><p>Explain discharge plans to patients and their families.</p><p>Run the weekly vaccination clinic.</p><p>Hand over clearly at the end of every shift.</p><p>What you need</p><p>Current registration and a practising certificate.</p><p>A calm manner when the ward is busy.</p><p>Pay is reviewed twice a year against clear goals.</p><p>Medical and dental cover starts on your first day.</p>","company_code":"drawennarhealth","company_name":"Drawennar Health Ltd"}
9	-1376596073802238674	{"id":"9","url":"http://127.0.0.1:42389/job/3","region":"hk","site":"jobs","title":"C++ Developer","company":"Pelquinquin Robotics Ltd","description":"Pelquinquin Robotics is looking for a new colleague to join its team in Wan Chai.\\nWhat you will do\\nExtend the simulator that checks each firmware release.\\nBring up drivers for new cameras and range sensors.\\nProfile memory and latency on embedded Linux boards.\\nTune path planning together with the mechanical team.\\nWrite motion control code in C++20 for warehouse robots.\\nWhat you need\\nA sound grasp of threads and object lifetimes.\\nAt least 4 years of experience close to the hardware.\\nRosters are published a month ahead.\\nThe site is a short walk from public transport.","location":"Wan Chai","location_code":"HK-WC","location_path":["HK-HKI","HK-WC"],"location_names":["Hong Kong Island","Wan Chai"],"category_code":"2512","category_path":["2","25","251","2512"],"experience_years":4,"salary":"HK$38,000 - 42,000 per month","salary_min":38000,"salary_max":42000,"salary_currency":"HKD","salary_period":"month","salary_yearly":480000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2026-12-31T00:36:52Z","duplicates":["http://127.0.0.1:36187/job/3"],"country_code":"HK","country_codes":["HK"],"location_point":"22.278,114.176","location_points":["22.278,114.176"],"salary_source":"field","description_html":"<p>Pelquinquin Robotics is looking for a new colleague to join its team in Wan Chai.</p><p>What you will do</p><p>Extend the simulator that checks each firmware release.</p><p>Bring up drivers for new cameras and range sensors.</p><p>Profile memory and latency on embedded Linux boards.</p><p>Tune path planning together with the mechanical team.</p><p>Write motion control code in C++20 for warehouse robots.</p><p>What you need</p><p>A sound grasp of threads and object lifetimes.</p><p>At least 4 years of experience close to the hardware.</p><p>Rosters are published a month ahead.</p><p>The site is a short walk from public transport.</p>","company_code":"pelquinquinrobotics","company_name":"Pelquinquin Robotics Ltd"}
11	3180963698108277978	{"id":"11","url":"http://127.0.0.1:42389/job/1","region":"hk","site":"jobs","title":"高級會計 Senior Accountant","company":"Venbrimar Marine Ltd","description":"Venbrimar Marine is looking for a new colleague to join its team in Sha Tin.\\nWhat you will do\\nRepair railings, ramps and pipework on vessels in dock.\\nGrind and inspect seams before they go for testing.\\nShow apprentices how to prepare a clean joint.\\nJoin steel and aluminium hull plates by MIG and TIG.\\nRead fabrication drawings and mark out the cuts.\\nWhat you need\\nA trade certificate in metal fabrication.\\nAt least 2 years of experience in a workshop or shipyard.\\nPay is reviewed twice a year against clear goals.\\nMedical and dental cover starts on your first day.","location":"Sha Tin","location_code":"HK-ST","location_path":["HK-NT","HK-ST"],"location_names":["New Territories","Sha Tin"],"category_code":"2411","category_path":["2","24","241","2411"],"experience_years":2,"salary":"HK$23,000 - 27,000 per month","salary_min":23000,"salary_max":27000,"salary_currency":"HKD","salary_period":"month","salary_yearly":300000,"posted_at":"2026-12-31T00:36:50Z","first_seen":"2026-12-31T00:36:52Z","fetched_at":"2027-01-02T00:37:06Z","country_code":"HK","country_codes":["HK"],"location_point":"22.383,114.19","location_points":["22.383,114.19"],"salary_source":"field","description_html":"<p>Venbrimar Marine is looking for a new colleague to join its team in Sha Tin.</p><p>What you will do</p><p>Repair railings, ramps and pipework on vessels in dock.</p><p>Grind and inspect seams before they go for testing.</p><p>Show apprentices how to prepare a clean joint.</p><p>Join steel and aluminium hull plates by MIG and TIG.</p><p>Read fabrication drawings and mark out the cuts.</p><p>What you need</p><p>A trade certificate in metal fabrication.</p><p>At least 2 years of experience in a workshop or shipyard.</p><p>Pay is reviewed twice a year against clear goals.</p><p>Medical and dental cover starts on your first day.</p>","company_code":"venbrimarmarine","company_name":"Venbrimar Marine Ltd"}
\.


COPY freshcrawl.feed_horizons (region, seq) FROM stdin;
\.


COPY freshcrawl.fetch_list (entry_id, site_id, host_id, rank) FROM stdin;
\.


COPY freshcrawl.heartbeat (only_row, at) FROM stdin;
\.


COPY freshcrawl.hosts (id, name, owned, last_request_at, crawl_delay, paused_until, failures) FROM stdin;
1	127.0.0.1:36187	f	2026-12-31 00:37:05.081223+00	0	\N	0
2	127.0.0.1:36463	f	2026-12-31 00:37:06.945825+00	0	\N	0
3	127.0.0.1:42389	f	2026-12-31 00:37:06.950702+00	0	\N	0
\.


COPY freshcrawl.installation (id) FROM stdin;
664b27d7
\.


COPY freshcrawl.layouts (site_id, selectors, common) FROM stdin;
\.


COPY freshcrawl.link_scopes (site_id, scope, reread_after) FROM stdin;
5	4770856708425813376	\N
\.


COPY freshcrawl.link_targets (key, inlinks, region, url) FROM stdin;
-35110898890967215	3	hk	http://127.0.0.1:36463/jobs
5608516687722074612	6	hk	http://127.0.0.1:42389/jobs
\.


COPY freshcrawl.links (target, source, anchors) FROM stdin;
-35110898890967215	1	{"All jobs"}
-35110898890967215	2	{"All jobs"}
-35110898890967215	3	{"All jobs"}
5608516687722074612	6	{"All jobs"}
5608516687722074612	7	{"All jobs"}
5608516687722074612	8	{"All jobs"}
5608516687722074612	9	{"All jobs"}
5608516687722074612	10	{"All jobs"}
5608516687722074612	11	{"All jobs"}
\.


COPY freshcrawl.list_pages (list_id, request, page_no, reader, version, checked_at, facts, keys, sweep_no, listed_no) FROM stdin;
1	-6431042272765037013	0	2918457724032468937	{"body": 817867585458681160, "etag": null, "trusted": true, "last_modified": null}	2027-01-02 00:37:05.068428+00	{"end": null, "next": {"url": "http://127.0.0.1:36187/api/jobs?offset=3", "body": "", "form": false, "method": "GET", "queued": []}, "rows": 0, "total": 3, "known_ads": 3, "known_signature": 7743421975316792843}	{-6946208290630191843,5193192496399680889,-4032492786812367217}	2	2
2	-7572643473527169299	0	4765556738315833859	{"body": -6942634637685801911, "etag": null, "trusted": true, "last_modified": null}	2027-01-02 00:37:05.075116+00	{"end": null, "next": {"url": "http://127.0.0.1:42389/jobs?page=2", "body": "", "form": false, "method": "GET", "queued": []}, "rows": 0, "total": null, "known_ads": 4, "known_signature": 4834640173881877077}	{4764058637031506833,-4612838928733571258,-6568311366912719715,-5216610094401471799}	2	2
1	1864106641157846564	1	2918457724032468937	{"body": -5268004471156358523, "etag": null, "trusted": true, "last_modified": null}	2027-01-02 00:37:05.08849+00	{"end": "end", "next": null, "rows": 0, "total": 3, "known_ads": 0, "known_signature": null}	{}	2	2
2	2463497715345836326	1	4765556738315833859	{"body": 957081182391737221, "etag": null, "trusted": true, "last_modified": null}	2027-01-02 00:37:05.089519+00	{"end": "end", "next": null, "rows": 0, "total": null, "known_ads": 1, "known_signature": 8990241626015338979}	{3121829097104337479}	2	2
3	1452652269486831053	0	3634949585317968178	{"body": -667018153290435423, "etag": null, "trusted": true, "last_modified": null}	2027-01-02 00:37:06.258523+00	{"end": "end", "next": null, "rows": 0, "total": null, "known_ads": 3, "known_signature": -8002566165198865242}	{3980831956091409167,-633669553557220806,-3227952964768651675}	2	2
\.


COPY freshcrawl.listings (ad_id, list_id, first_seen, sweep_no, row_hash) FROM stdin;
10	2	2026-12-31 00:36:52.627225+00	1	\N
7	2	2026-12-31 00:36:52.620086+00	2	\N
6	2	2026-12-31 00:36:52.620086+00	2	\N
5	1	2026-12-31 00:36:52.618069+00	2	\N
4	1	2026-12-31 00:36:52.618069+00	2	\N
101	1	2027-01-02 00:37:05.079405+00	2	\N
11	2	2026-12-31 00:36:52.627225+00	2	\N
8	2	2026-12-31 00:36:52.620086+00	2	\N
9	2	2026-12-31 00:36:52.620086+00	2	\N
12	4	2026-12-31 00:36:52.658517+00	2	-5882128113426345836
2	3	2026-12-31 00:36:52.611028+00	2	\N
3	3	2026-12-31 00:36:52.611028+00	2	\N
1	3	2026-12-31 00:36:52.611028+00	2	\N
\.


COPY freshcrawl.lists (id, site_id, key, url, active, tried_at, scanned_at, swept_at, unsorted, problem_kind, problem, progress) FROM stdin;
1	1	-6431042272765037013	http://127.0.0.1:36187/api/jobs?offset=0	t	2027-01-02 00:37:04.99233+00	2027-01-02 00:37:04.99233+00	2027-01-02 00:37:04.99233+00	f	\N	\N	{"feed": null, "gaps": [], "short": true, "sweep": null, "head_at": "2027-01-02T00:37:04.992330+00:00", "frontier": [], "page_two": "http://127.0.0.1:36187/api/jobs?offset=3", "sweep_no": 2, "backfills": {}, "sweep_cut": null, "sweep_end": "complete", "changed_no": 2, "reached_end": true, "sweep_total": 3, "swept_pages": 2, "load_failures": 0, "found_by_scans": 0, "found_by_sweep": 0, "unfinished_head": null}
2	2	-7572643473527169299	http://127.0.0.1:42389/jobs	t	2027-01-02 00:37:05.017481+00	2027-01-02 00:37:05.017481+00	2027-01-02 00:37:05.017481+00	f	\N	\N	{"feed": null, "gaps": [], "short": true, "sweep": null, "head_at": "2027-01-02T00:37:05.017481+00:00", "frontier": [], "page_two": "http://127.0.0.1:42389/jobs?page=2", "sweep_no": 2, "backfills": {}, "sweep_cut": null, "sweep_end": "complete", "changed_no": 2, "reached_end": true, "sweep_total": null, "swept_pages": 2, "load_failures": 0, "found_by_scans": 0, "found_by_sweep": 0, "unfinished_head": null}
4	4	-6948247872765645688	http://127.0.0.1:36187/feed.csv	t	2027-01-02 00:37:05.003048+00	2027-01-02 00:37:05.003048+00	2027-01-02 00:37:05.003048+00	f	\N	\N	{"feed": {"mixed": false, "digest": 707546113029604331, "reader": 7043127104455360444, "problem": null, "read_at": 1798850225.095246, "begun_in": 2, "linkless": 0, "listed_in": 2, "conditions": [], "whole_rows": 1, "first_linkless": null}, "gaps": [], "short": false, "sweep": null, "head_at": "2027-01-02T00:37:05.003048+00:00", "frontier": [], "page_two": null, "sweep_no": 2, "backfills": {}, "sweep_cut": null, "sweep_end": "complete", "changed_no": 0, "reached_end": true, "sweep_total": null, "swept_pages": 1, "load_failures": 0, "found_by_scans": 0, "found_by_sweep": 0, "unfinished_head": null}
3	3	1452652269486831053	http://127.0.0.1:36463/jobs	t	2027-01-02 00:37:06.214129+00	2027-01-02 00:37:06.214129+00	2027-01-02 00:37:06.214129+00	f	\N	\N	{"feed": null, "gaps": [], "short": true, "sweep": null, "head_at": "2027-01-02T00:37:06.214129+00:00", "frontier": [], "page_two": null, "sweep_no": 2, "backfills": {}, "sweep_cut": null, "sweep_end": "complete", "changed_no": 2, "reached_end": true, "sweep_total": null, "swept_pages": 1, "load_failures": 0, "found_by_scans": 0, "found_by_sweep": 0, "unfinished_head": null}
\.


COPY freshcrawl.migrations (version, name, applied_at) FROM stdin;
1	0001_initial	2026-12-31 00:36:28.697659+00
2	0002_operations	2026-12-31 00:36:28.847596+00
3	0003_link_crawls	2026-12-31 00:36:28.872463+00
4	0004_states	2026-12-31 00:36:28.888881+00
5	0005_closing	2026-12-31 00:36:28.900868+00
6	0006_regrouping	2026-12-31 00:36:28.922831+00
7	0007_feed	2026-12-31 00:36:28.928291+00
8	0008_layouts	2026-12-31 00:36:28.950754+00
9	0009_publishing	2026-12-31 00:36:28.962785+00
10	0010_many_sites	2026-12-31 00:36:28.966706+00
11	0011_partner_feeds	2026-12-31 00:36:28.986931+00
12	0012_shared_pages	2026-12-31 00:36:29.002829+00
13	0013_blocks	2026-12-31 00:36:29.018854+00
14	0014_sessions	2026-12-31 00:36:29.034141+00
15	0015_repairs	2026-12-31 00:36:29.045698+00
16	0016_dashboard	2026-12-31 00:36:29.059648+00
\.


COPY freshcrawl.outlinks (region, ad_id, links) FROM stdin;
\.


COPY freshcrawl.referrals (entry_id, target, site_id, canonical) FROM stdin;
\.


COPY freshcrawl.regions (code, first_seen, freshness, every, file_problem, collection, next_collection, filled_to, regroup_after, publishing, tolerate) FROM stdin;
hk	2026-12-31 00:36:51.415248+00	03:00:00	00:05:00	\N	jobs_hk.664b27d7.20261231003653d755	\N	0	\N	\N	0
\.


COPY freshcrawl.removals (ad_id, site_id, at, reason, held) FROM stdin;
\.


COPY freshcrawl.repairs (site_id, tried_at, symptom, problem, proved_at, cause, selectors, patch, diff, evidence, in_use, settled) FROM stdin;
3	2027-01-02 00:37:05.908017+00	list 255764f2d5021a7	\N	2027-01-02 00:37:05.908017+00	list	5985b46763648c48	{"frontpage.items":"div.v2-tile","frontpage.link":"a","frontpage.fields.title":{"select":"a","re":"^([^|]+)"}}	--- website.mended.yaml\n+++ website.mended.yaml\n@@ -5,3 +5,3 @@\n-    title: a.title\n-  items: li.job\n-  link: a.title::attr(href)\n+    title: {select: a, re: '^([^|]+)'}\n+  items: div.v2-tile\n+  link: a	{"The list gives 3 ads on its first page, 3 of them known.","frontpage.link gives the known value of 3 of 3 ads, such as \\"http://127.0.0.1:36463/job/1\\".","frontpage.fields.posted: no selector was proved. It is left as it is.","frontpage.fields.title gives the known value of 3 of 3 ads, such as \\"Lead C++ Developer\\"."}	t	\N
\.


COPY freshcrawl.robots (origin, body, fetched_at) FROM stdin;
http://127.0.0.1:36463	User-agent: *\nDisallow: /private/\n	2027-01-02 00:37:05.036298+00
http://127.0.0.1:42389	User-agent: *\nDisallow: /private/\n	2027-01-02 00:37:05.039156+00
http://127.0.0.1:36187	User-agent: *\nDisallow: /private/\n	2027-01-02 00:37:05.041897+00
\.


COPY freshcrawl.seed_files (region, name, digest) FROM stdin;
\.


COPY freshcrawl.seed_origins (site_id, origin) FROM stdin;
\.


COPY freshcrawl.segments (id, region, name, step, state, bytes, records, sha256, created_at, changed_at, problem, scrubbed) FROM stdin;
3	hk	hk/20270102003705-2319676b.warc.gz	frontpage	sealed	4689	5	b7cb4d4006b8c2eb355448b2523ce9d025d9365280df53577421991717fac181	2027-01-02 00:37:05.103945+00	2027-01-02 00:37:05.111632+00	\N	f
4	hk	hk/20270102003706-a92f37cb.warc.gz	frontpage	sealed	1546	1	7c2eb31d86cfaddc49ad3c94029c7f54639e8274099e884e403edd4bb7b07a13	2027-01-02 00:37:06.289953+00	2027-01-02 00:37:06.310681+00	\N	f
5	hk	hk/20270102003706-852d46dc.warc.gz	fetch	sealed	1749	2	22f4ed6417207ed27c6ece0b6465231e2cd307b04d3cf05ad124e9a08cb74dc0	2027-01-02 00:37:06.962723+00	2027-01-02 00:37:06.97137+00	\N	f
6	hk	hk/20270102003707-0be3ddc9.warc.gz	merge_segments	sealed	11656	13	b976b13c3c01dc7338e83b9446fdadd3621b1bda934f1e90950fd67177a3563b	2027-01-02 00:37:07.13167+00	2027-01-02 00:37:07.13167+00	\N	f
1	hk	hk/20261231003652-22b7cd6f.warc.gz	frontpage	retired	4068	6	c2538436f34022f07ef7c690c9747446eae128eb7aeb9cba1bb5b805bd07f707	2026-12-31 00:36:52.662191+00	2027-01-02 00:37:07.13167+00	\N	f
2	hk	hk/20261231003652-5c21b862.warc.gz	linkpage	retired	9014	9	f94b4f0bafb4c140ec24913adde2a23883c04d195bbb14178c0e3480d843ce3a	2026-12-31 00:36:52.848338+00	2027-01-02 00:37:07.13167+00	\N	f
\.


COPY freshcrawl.shared_pages (key, site, is_list, fetched_at, taken_by, conditions, heads, body) FROM stdin;
\.


COPY freshcrawl.site_counts (site_id, step, at, counts) FROM stdin;
3	frontpage	2026-12-31 00:36:52.709502+00	{"new": 3, "requests": 2, "list_pages": 1, "complete_sweeps": 1}
1	frontpage	2026-12-31 00:36:52.709502+00	{"new": 2, "requests": 3, "extracted": 2, "list_pages": 2, "filled:title": 2, "filled:posted": 2, "filled:salary": 2, "filled:company": 2, "complete_sweeps": 1, "filled:location": 2, "filled:description": 2, "selectors:=a1f076,company=eeaadb,description=d03b1f,location=633a9c,posted=2a97d5,salary=4e094b,title=5bd91e": 1}
2	frontpage	2026-12-31 00:36:52.709502+00	{"new": 6, "requests": 3, "list_pages": 2, "complete_sweeps": 1}
4	frontpage	2026-12-31 00:36:52.709502+00	{"new": 1, "requests": 1, "extracted": 1, "list_pages": 1, "filled:title": 1, "filled:company": 1, "complete_sweeps": 1, "selectors:=a1f076": 1, "filled:description": 1}
2	linkpage	2026-12-31 00:36:52.900128+00	{"requests": 6, "extracted": 6, "downloaded": 6, "filled:title": 6, "filled:posted": 6, "filled:salary": 6, "filled:company": 6, "filled:location": 6, "filled:description": 6, "selectors:=d88efe,category=e1fcc8,company=dfa09a,description=96bba2,employment_type=19c2af,location=8d303a,posted=5c421b,salary=3a3d48,title=395500,valid_through=a33398": 1}
3	linkpage	2026-12-31 00:36:52.900128+00	{"requests": 3, "extracted": 3, "downloaded": 3, "filled:title": 3, "filled:posted": 3, "filled:salary": 3, "filled:company": 3, "filled:location": 3, "filled:description": 3, "selectors:=d88efe,category=e1fcc8,company=dfa09a,description=96bba2,employment_type=19c2af,location=8d303a,posted=5c421b,salary=3a3d48,title=395500,valid_through=a33398": 1}
1	classify	2026-12-31 00:36:53.208732+00	{"classified": 2}
4	classify	2026-12-31 00:36:53.208732+00	{"classified": 1}
2	classify	2026-12-31 00:36:53.208732+00	{"classified": 6}
3	classify	2026-12-31 00:36:53.208732+00	{"classified": 3}
3	write_urls	2026-12-31 00:36:53.214623+00	{"written": 3}
1	write_urls	2026-12-31 00:36:53.214623+00	{"written": 2}
2	write_urls	2026-12-31 00:36:53.214623+00	{"written": 6}
4	write_urls	2026-12-31 00:36:53.214623+00	{"written": 1}
3	inject	2026-12-31 00:36:53.230239+00	{"injected": 3}
1	inject	2026-12-31 00:36:53.230239+00	{"injected": 2}
2	inject	2026-12-31 00:36:53.230239+00	{"injected": 6}
4	inject	2026-12-31 00:36:53.230239+00	{"injected": 1}
3	linkdb	2026-12-31 00:36:53.276815+00	{"pages_inverted": 3}
2	linkdb	2026-12-31 00:36:53.276815+00	{"pages_inverted": 6}
3	index	2026-12-31 00:36:53.312556+00	{"batched": 3}
1	index	2026-12-31 00:36:53.312556+00	{"batched": 2}
2	index	2026-12-31 00:36:53.312556+00	{"batched": 6}
4	index	2026-12-31 00:36:53.312556+00	{"batched": 1}
3	merge_index	2026-12-31 00:37:00.598827+00	{"added": 3}
1	merge_index	2026-12-31 00:37:00.598827+00	{"added": 2}
2	merge_index	2026-12-31 00:37:00.598827+00	{"added": 6}
4	merge_index	2026-12-31 00:37:00.598827+00	{"added": 1}
3	frontpage	2027-01-02 00:37:06.373121+00	{"repaired": 1, "requests": 6, "list_pages": 1, "lists_failed": 1, "complete_sweeps": 1}
1	frontpage	2027-01-02 00:37:06.373121+00	{"new": 1, "requests": 3, "extracted": 1, "list_pages": 2, "new:arrived": 1, "filled:title": 1, "filled:posted": 1, "filled:salary": 1, "filled:company": 1, "complete_sweeps": 1, "filled:location": 1, "filled:description": 1, "selectors:=a1f076,company=eeaadb,description=d03b1f,location=633a9c,posted=2a97d5,salary=4e094b,title=5bd91e": 1}
2	frontpage	2027-01-02 00:37:06.373121+00	{"made_due": 2, "requests": 3, "list_pages": 2, "complete_sweeps": 1}
4	frontpage	2027-01-02 00:37:06.373121+00	{"requests": 1, "list_pages": 1, "rows_unchanged": 1, "complete_sweeps": 1}
1	classify	2027-01-02 00:37:06.730949+00	{"classified": 1}
1	write_urls	2027-01-02 00:37:06.750243+00	{"written": 1}
1	inject	2027-01-02 00:37:06.778085+00	{"injected": 1}
3	generate	2027-01-02 00:37:06.795617+00	{"generated": 3}
2	generate	2027-01-02 00:37:06.795617+00	{"generated": 5}
2	fetch	2027-01-02 00:37:07.11476+00	{"closed": 1, "edited": 1, "fetched": 5, "http_404": 1, "requests": 5, "extracted": 1, "unchanged": 3, "classified": 1, "filled:title": 1, "filled:posted": 1, "filled:salary": 1, "filled:company": 1, "filled:location": 1, "filled:description": 1, "selectors:=d88efe,category=e1fcc8,company=dfa09a,description=96bba2,employment_type=19c2af,location=8d303a,posted=5c421b,salary=3a3d48,title=395500,valid_through=a33398": 1}
3	fetch	2027-01-02 00:37:07.11476+00	{"fetched": 3, "requests": 3, "unchanged": 3}
2	linkdb	2027-01-02 00:37:07.166644+00	{"pages_inverted": 1}
2	index	2027-01-02 00:37:07.273857+00	{"batched": 3}
1	index	2027-01-02 00:37:07.273857+00	{"batched": 1}
1	dedup	2027-01-02 00:37:07.313319+00	{"copies": 1}
2	merge_index	2027-01-02 00:37:08.538663+00	{"added": 2, "deleted": 1}
\.


COPY freshcrawl.site_hosts (site_id, host_id, paced, downloaded_at, fetched_at) FROM stdin;
1	1	t	\N	\N
4	1	t	\N	\N
2	3	t	2026-12-31 00:36:52.841538+00	2027-01-02 00:37:06.958444+00
3	2	t	2026-12-31 00:36:52.829251+00	2027-01-02 00:37:06.953298+00
\.


COPY freshcrawl.site_notes (site_id, kind, at, message, ad_id) FROM stdin;
\.


COPY freshcrawl.sites (id, region, name, first_seen, kind, enabled, file_problem, missing, definition, url_rules, priority, delay, connections, sweep_no, sweep_open, sweep_started, swept_no, complete_no, complete_at, recent_gone, answered_at, searchable, revisions, applied, reranked, recorded, has_pages, sweep, recheck, unlisted, max_age, lost, trouble_since, shown_at, sweep_due, sweep_extra, marked_no, complete_took, cut, cut_url, waive_hold, key_name, renamed, learned_params, stamp, origins, domains, scan, scan_due, scan_wait, scan_failures, short, reread_at, system, replayed_with, replayed_to) FROM stdin;
5	hk	seeds	2026-12-31 00:36:51.415248+00	links	t	\N	f	4b19345ce13e0a59	98f2e170467ee9e2	0	00:00:00	2	0	f	\N	0	0	\N	{}	\N	0	0	4b19345ce13e0a59	f	2c09fcaf0af83354	t	02:00:00	24:00:00	\N	\N	00:00:00	\N	\N	\N	f	0	00:00:00	\N	\N	f	\N	f	{}	\N	{}	{}	00:00:00	\N	\N	0	f	\N	\N	\N	\N
1	hk	api	2026-12-31 00:36:51.415248+00	board	t	\N	f	35f2d85c9f67ef92	98f2e170467ee9e2	0	00:00:00	2	2	f	2027-01-02 00:37:04.336232+00	2	2	2027-01-02 00:37:05.210552+00	{}	\N	2	2	35f2d85c9f67ef92	f	-163d7a5bf229bb2	f	02:00:00	24:00:00	\N	\N	00:00:00	\N	2026-12-31 00:36:52.546023+00	\N	f	2	00:00:00.218222	\N	\N	f	\N	f	{}	{9e834d6dbb44f1a5,06b85287a4759591,""}	{http://127.0.0.1:36187,https://127.0.0.1:36187}	{}	00:00:00	\N	\N	0	t	\N	\N	\N	\N
2	hk	jobs	2026-12-31 00:36:51.415248+00	board	t	\N	f	1f8e11cc704af199	98f2e170467ee9e2	0	00:00:00	2	2	f	2027-01-02 00:37:04.336232+00	2	2	2027-01-02 00:37:05.210552+00	{f,f,f,f}	2027-01-02 00:37:06.97137+00	4	6	1f8e11cc704af199	f	629a2e9989147b05	t	02:00:00	24:00:00	\N	\N	00:00:00	\N	2026-12-31 00:36:52.563167+00	\N	f	2	00:00:00.193071	\N	\N	f	\N	f	{}	{b69eb2154b41d324,a1bcc44f0b8c1876,""}	{http://127.0.0.1:42389,https://127.0.0.1:42389}	{}	00:00:00	\N	\N	0	t	\N	\N	\N	\N
4	hk	partner	2026-12-31 00:36:51.415248+00	board	t	\N	f	-2dde2dcaafd3f65	98f2e170467ee9e2	0	00:00:00	2	2	f	2027-01-02 00:37:04.336232+00	2	2	2027-01-02 00:37:05.210552+00	{}	\N	1	1	-2dde2dcaafd3f65	f	59c9e56ea01bad87	f	02:00:00	24:00:00	\N	\N	00:00:00	\N	2026-12-31 00:36:52.552249+00	\N	f	2	00:00:00.207504	\N	\N	f	\N	f	{}	{128d5293b3ca8885,475f5d6006c455ac,""}	{http://127.0.0.1:36187,https://127.0.0.1:36187}	{}	00:00:00	\N	\N	0	f	\N	\N	\N	\N
3	hk	mended	2026-12-31 00:36:51.415248+00	board	t	\N	f	7c85c3ba27063742	98f2e170467ee9e2	0	00:00:00	2	2	f	2027-01-02 00:37:04.336232+00	2	2	2027-01-02 00:37:06.362961+00	{f,f,f}	2027-01-02 00:37:06.97137+00	3	3	7c85c3ba27063742	f	1edeb3a08cc19c8b	t	02:00:00	24:00:00	\N	\N	00:00:01.195902	\N	2026-12-31 00:36:52.553085+00	\N	f	2	00:00:00.148832	\N	\N	f	\N	f	{}	\N	{http://127.0.0.1:36463,https://127.0.0.1:36463}	{}	00:00:00	\N	\N	0	t	\N	\N	\N	\N
\.


COPY freshcrawl.sketches (ad_id, bands) FROM stdin;
1	{-8448486677126146597,-1087887297688551167,169827901473401308,4591513095022142765,6371677869865466416,7374775310104905902}
2	{-7258953180817315945,-4011050964016326832,-2560808275203765018,189454683788608606,4496169283987105870,6594430964927091783}
3	{-7339739401524568141,-7042012124671542858,-1051875881283055088,-169148402506406857,2828887936899135494,5995807686252456254}
4	{-7282142003677836661,-2225802532283875810,3918477050502653997,5685124100004558895,5801093218934192374,8054375216690166537}
5	{-8290837052149356019,-6938631818242017492,-6774555933778539509,-1398207089375987927,4805032081349310621,9059786665131195603}
6	{-5833098567528383748,-3158672642844343203,124710495469675336,493506520020626081,2381410106681241912,8813486989399112716}
7	{-8251171125172308852,-7593698487422438663,-4780185487623213645,-4463454948579503752,858995791595864191,3354104173702282929}
9	{-8774264854661453295,-8183064393513041620,392731925600303357,543192299613886734,3496788361136596325,5774498870874608053}
12	{-2666558450293820598}
11	{-4311520293096846767,-4116160024583019671,-1480081468622198933,531715120943226794,542899277517793164,7904302357847704220}
101	{-8774264854661453295,-8183064393513041620,392731925600303357,543192299613886734,3496788361136596325,5774498870874608053}
\.


COPY freshcrawl.step_runs (id, cycle_id, step, started_at, seconds, counts, error) FROM stdin;
1	1	frontpage	2026-12-31 00:36:51.451164+00	1.254	{"new": 12, "requests": 9, "extracted": 3, "list_pages": 6, "complete_sweeps": 4}	\N
2	1	linkpage	2026-12-31 00:36:52.712563+00	0.186	{"requests": 9, "extracted": 9, "downloaded": 9}	\N
3	1	classify	2026-12-31 00:36:52.90388+00	0.301	{"classified": 12}	\N
4	1	write_urls	2026-12-31 00:36:53.210103+00	0.003	{"written": 12}	\N
5	1	inject	2026-12-31 00:36:53.215922+00	0.013	{"injected": 12}	\N
6	1	generate	2026-12-31 00:36:53.231756+00	0.008	{}	\N
7	1	fetch	2026-12-31 00:36:53.241358+00	0.014	{}	\N
8	1	merge_segments	2026-12-31 00:36:53.25767+00	0.007	{}	\N
9	1	linkdb	2026-12-31 00:36:53.266902+00	0.009	{"links": 9, "pages_inverted": 9}	\N
10	1	index	2026-12-31 00:36:53.278072+00	0.033	{"batched": 12, "batches": 1}	\N
11	1	dedup	2026-12-31 00:36:53.314074+00	0.044	{"checked": 12}	\N
12	1	merge_index	2026-12-31 00:36:53.359732+00	7.234	{"added": 12, "batches_merged": 1}	\N
13	2	frontpage	2027-01-02 00:37:03.892094+00	2.471	{"new": 1, "made_due": 2, "repaired": 1, "requests": 13, "extracted": 1, "list_pages": 6, "lists_failed": 1, "rows_unchanged": 1, "complete_sweeps": 4}	\N
14	2	linkpage	2027-01-02 00:37:06.381635+00	0.027	{}	\N
15	2	classify	2027-01-02 00:37:06.414296+00	0.312	{"classified": 1}	\N
16	2	write_urls	2027-01-02 00:37:06.737911+00	0.006	{"written": 1}	\N
17	2	inject	2027-01-02 00:37:06.755352+00	0.018	{"injected": 1}	\N
18	2	generate	2027-01-02 00:37:06.782444+00	0.008	{"generated": 8}	\N
19	2	fetch	2027-01-02 00:37:06.801587+00	0.307	{"closed": 1, "edited": 1, "fetched": 8, "http_404": 1, "requests": 8, "extracted": 1, "unchanged": 6, "classified": 1}	\N
20	2	merge_segments	2027-01-02 00:37:07.117878+00	0.021	{"captures_kept": 13, "segments_merged": 2}	\N
21	2	linkdb	2027-01-02 00:37:07.145645+00	0.016	{"pages_inverted": 1}	\N
22	2	index	2027-01-02 00:37:07.171688+00	0.098	{"batched": 4, "batches": 1}	\N
23	2	dedup	2027-01-02 00:37:07.279605+00	0.03	{"copies": 1, "checked": 4}	\N
24	2	merge_index	2027-01-02 00:37:07.315964+00	1.215	{"added": 2, "deleted": 1, "batches_merged": 1}	\N
\.


COPY freshcrawl.unmatched (site_id, field, value, ads, last_at) FROM stdin;
\.


COPY freshcrawl.url_entries (region, ad_id, url, metadata) FROM stdin;
\.


COPY freshcrawl.validators (ad_id, etag, last_modified) FROM stdin;
\.


COPY freshcrawl.work (region, queue, ad_id) FROM stdin;
\.


SELECT pg_catalog.setval('freshcrawl.ad_events_id_seq', 5, true);


SELECT pg_catalog.setval('freshcrawl.ad_ids', 200, true);


SELECT pg_catalog.setval('freshcrawl.alerts_id_seq', 1, false);


SELECT pg_catalog.setval('freshcrawl.backfills_id_seq', 1, false);


SELECT pg_catalog.setval('freshcrawl.batches_id_seq', 2, true);


SELECT pg_catalog.setval('freshcrawl.blocks_id_seq', 1, true);


SELECT pg_catalog.setval('freshcrawl.cycles_id_seq', 2, true);


SELECT pg_catalog.setval('freshcrawl.hosts_id_seq', 3, true);


SELECT pg_catalog.setval('freshcrawl.lists_id_seq', 5, true);


SELECT pg_catalog.setval('freshcrawl.segments_id_seq', 6, true);


SELECT pg_catalog.setval('freshcrawl.sites_id_seq', 6, true);


SELECT pg_catalog.setval('freshcrawl.step_runs_id_seq', 24, true);


ALTER TABLE ONLY freshcrawl.ad_events
    ADD CONSTRAINT ad_events_pkey PRIMARY KEY (ad_id, id);


ALTER TABLE ONLY freshcrawl.ad_keys
    ADD CONSTRAINT ad_keys_pkey PRIMARY KEY (key);


ALTER TABLE ONLY freshcrawl.ads
    ADD CONSTRAINT ads_pkey PRIMARY KEY (id);


ALTER TABLE freshcrawl.ads
    ADD CONSTRAINT ads_state_check CHECK ((state = ANY (ARRAY['new'::text, 'live'::text, 'closed'::text, 'purged'::text, 'merged'::text, 'filtered'::text, 'set_aside'::text]))) NOT VALID;


ALTER TABLE ONLY freshcrawl.alert_states
    ADD CONSTRAINT alert_states_pkey PRIMARY KEY (channel, region, site);


ALTER TABLE ONLY freshcrawl.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.arrivals
    ADD CONSTRAINT arrivals_pkey PRIMARY KEY (ad_id);


ALTER TABLE ONLY freshcrawl.backfills
    ADD CONSTRAINT backfills_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.bands
    ADD CONSTRAINT bands_pkey PRIMARY KEY (band, ad_id);


ALTER TABLE ONLY freshcrawl.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.blocked_ads
    ADD CONSTRAINT blocked_ads_pkey PRIMARY KEY (ad_id, block_id);


ALTER TABLE ONLY freshcrawl.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.captures
    ADD CONSTRAINT captures_pkey PRIMARY KEY (owner, role, seq);


ALTER TABLE ONLY freshcrawl.contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (ad_id);


ALTER TABLE ONLY freshcrawl.crawldb
    ADD CONSTRAINT crawldb_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.cycles
    ADD CONSTRAINT cycles_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.cycles
    ADD CONSTRAINT cycles_region_name_key UNIQUE (region, name);


ALTER TABLE ONLY freshcrawl.downloads
    ADD CONSTRAINT downloads_pkey PRIMARY KEY (ad_id);


ALTER TABLE ONLY freshcrawl.failed_logins
    ADD CONSTRAINT failed_logins_pkey PRIMARY KEY (site_id);


ALTER TABLE ONLY freshcrawl.feed_documents
    ADD CONSTRAINT feed_documents_pkey PRIMARY KEY (ad_id, digest);


ALTER TABLE ONLY freshcrawl.feed_horizons
    ADD CONSTRAINT feed_horizons_pkey PRIMARY KEY (region);


ALTER TABLE ONLY freshcrawl.feed
    ADD CONSTRAINT feed_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY freshcrawl.fetch_list
    ADD CONSTRAINT fetch_list_pkey PRIMARY KEY (entry_id);


ALTER TABLE ONLY freshcrawl.heartbeat
    ADD CONSTRAINT heartbeat_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY freshcrawl.hosts
    ADD CONSTRAINT hosts_name_key UNIQUE (name);


ALTER TABLE ONLY freshcrawl.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.layouts
    ADD CONSTRAINT layouts_pkey PRIMARY KEY (site_id);


ALTER TABLE ONLY freshcrawl.link_scopes
    ADD CONSTRAINT link_scopes_pkey PRIMARY KEY (site_id);


ALTER TABLE ONLY freshcrawl.link_targets
    ADD CONSTRAINT link_targets_pkey PRIMARY KEY (key);


ALTER TABLE ONLY freshcrawl.list_pages
    ADD CONSTRAINT list_pages_pkey PRIMARY KEY (list_id, request);


ALTER TABLE ONLY freshcrawl.listings
    ADD CONSTRAINT listings_pkey PRIMARY KEY (ad_id, list_id);


ALTER TABLE ONLY freshcrawl.lists
    ADD CONSTRAINT lists_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.lists
    ADD CONSTRAINT lists_site_id_key_key UNIQUE (site_id, key);


ALTER TABLE ONLY freshcrawl.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY freshcrawl.outlinks
    ADD CONSTRAINT outlinks_pkey PRIMARY KEY (region, ad_id);


ALTER TABLE ONLY freshcrawl.referrals
    ADD CONSTRAINT referrals_pkey PRIMARY KEY (entry_id);


ALTER TABLE ONLY freshcrawl.regions
    ADD CONSTRAINT regions_pkey PRIMARY KEY (code);


ALTER TABLE ONLY freshcrawl.removals
    ADD CONSTRAINT removals_pkey PRIMARY KEY (ad_id);


ALTER TABLE ONLY freshcrawl.repairs
    ADD CONSTRAINT repairs_pkey PRIMARY KEY (site_id);


ALTER TABLE ONLY freshcrawl.robots
    ADD CONSTRAINT robots_pkey PRIMARY KEY (origin);


ALTER TABLE ONLY freshcrawl.seed_files
    ADD CONSTRAINT seed_files_pkey PRIMARY KEY (region, name);


ALTER TABLE ONLY freshcrawl.seed_origins
    ADD CONSTRAINT seed_origins_pkey PRIMARY KEY (site_id, origin);


ALTER TABLE ONLY freshcrawl.segments
    ADD CONSTRAINT segments_name_key UNIQUE (name);


ALTER TABLE ONLY freshcrawl.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.shared_pages
    ADD CONSTRAINT shared_pages_pkey PRIMARY KEY (key);


ALTER TABLE ONLY freshcrawl.site_hosts
    ADD CONSTRAINT site_hosts_pkey PRIMARY KEY (site_id, host_id);


ALTER TABLE ONLY freshcrawl.site_notes
    ADD CONSTRAINT site_notes_pkey PRIMARY KEY (site_id, kind);


ALTER TABLE ONLY freshcrawl.sites
    ADD CONSTRAINT sites_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.sites
    ADD CONSTRAINT sites_region_name_key UNIQUE (region, name);


ALTER TABLE ONLY freshcrawl.sketches
    ADD CONSTRAINT sketches_pkey PRIMARY KEY (ad_id);


ALTER TABLE ONLY freshcrawl.step_runs
    ADD CONSTRAINT step_runs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY freshcrawl.unmatched
    ADD CONSTRAINT unmatched_pkey PRIMARY KEY (site_id, field, value);


ALTER TABLE ONLY freshcrawl.url_entries
    ADD CONSTRAINT url_entries_pkey PRIMARY KEY (region, ad_id);


ALTER TABLE ONLY freshcrawl.validators
    ADD CONSTRAINT validators_pkey PRIMARY KEY (ad_id);


ALTER TABLE ONLY freshcrawl.work
    ADD CONSTRAINT work_pkey PRIMARY KEY (region, queue, ad_id);


CREATE INDEX ad_keys_ad_id_idx ON freshcrawl.ad_keys USING btree (ad_id);


CREATE INDEX ads_copy_of_idx ON freshcrawl.ads USING btree (copy_of) WHERE (copy_of IS NOT NULL);


CREATE INDEX ads_site_id_closed_at_idx ON freshcrawl.ads USING btree (site_id, closed_at) WHERE (closed_at IS NOT NULL);


CREATE INDEX ads_site_id_id_idx ON freshcrawl.ads USING btree (site_id, id);


CREATE INDEX ads_site_id_missed_at_idx ON freshcrawl.ads USING btree (site_id, missed_at) WHERE ((missed_at IS NOT NULL) AND (state = ANY (ARRAY['new'::text, 'live'::text, 'filtered'::text, 'set_aside'::text])));


CREATE INDEX ads_site_id_valid_through_idx ON freshcrawl.ads USING btree (site_id, valid_through) WHERE (valid_through IS NOT NULL);


CREATE INDEX alerts_channel_at_idx ON freshcrawl.alerts USING btree (channel, at);


CREATE INDEX arrivals_site_id_searchable_at_unseen_at_idx ON freshcrawl.arrivals USING btree (site_id, searchable_at) INCLUDE (unseen_at) WHERE (searchable_at IS NOT NULL);


CREATE INDEX arrivals_site_id_settled_at_idx ON freshcrawl.arrivals USING btree (site_id, settled_at) WHERE (settled_at IS NOT NULL);


CREATE INDEX arrivals_site_id_unseen_at_idx ON freshcrawl.arrivals USING btree (site_id, unseen_at) WHERE (settled_at IS NULL);


CREATE INDEX batches_region_state_id_idx ON freshcrawl.batches USING btree (region, state, id);


CREATE INDEX blocked_ads_block_id_erased_site_id_idx ON freshcrawl.blocked_ads USING btree (block_id, erased, site_id);


CREATE INDEX blocked_ads_job_idx ON freshcrawl.blocked_ads USING btree (job);


CREATE INDEX captures_segment_id_idx ON freshcrawl.captures USING btree (segment_id);


CREATE INDEX crawldb_site_id_host_id_due_idx ON freshcrawl.crawldb USING btree (site_id, host_id, due) WHERE ((fetched_at IS NOT NULL) AND (modified_at IS NULL));


CREATE INDEX crawldb_site_id_host_id_due_score_idx ON freshcrawl.crawldb USING btree (site_id, host_id, due, score DESC);


CREATE INDEX cycles_region_started_at_idx ON freshcrawl.cycles USING btree (region, started_at);


CREATE INDEX downloads_site_id_host_id_priority_attempts_ad_id_idx ON freshcrawl.downloads USING btree (site_id, host_id, priority, attempts, ad_id);


CREATE INDEX feed_ad_id_idx ON freshcrawl.feed USING btree (ad_id);


CREATE INDEX feed_region_seq_idx ON freshcrawl.feed USING btree (region, seq);


CREATE INDEX feed_seq_idx ON freshcrawl.feed USING btree (((seq)::text));


CREATE INDEX fetch_list_site_id_host_id_rank_idx ON freshcrawl.fetch_list USING btree (site_id, host_id, rank);


CREATE INDEX links_source_idx ON freshcrawl.links USING btree (source);


CREATE INDEX links_target_idx ON freshcrawl.links USING btree (target);


CREATE INDEX listings_list_id_sweep_no_idx ON freshcrawl.listings USING btree (list_id, sweep_no);


CREATE INDEX listings_row_hash_idx ON freshcrawl.listings USING btree (row_hash) WHERE (row_hash IS NOT NULL);


CREATE INDEX referrals_target_idx ON freshcrawl.referrals USING btree (target);


CREATE INDEX removals_site_id_held_idx ON freshcrawl.removals USING btree (site_id, held);


CREATE INDEX segments_region_bytes_idx ON freshcrawl.segments USING btree (region, bytes) WHERE (state = 'sealed'::text);


CREATE INDEX segments_region_idx ON freshcrawl.segments USING btree (region) WHERE ((state = 'sealed'::text) AND (NOT scrubbed));


CREATE INDEX segments_region_state_changed_at_idx ON freshcrawl.segments USING btree (region, state, changed_at);


CREATE INDEX shared_pages_fetched_at_idx ON freshcrawl.shared_pages USING btree (fetched_at);


CREATE INDEX shared_pages_site_fetched_at_idx ON freshcrawl.shared_pages USING btree (site, fetched_at) WHERE is_list;


CREATE INDEX site_counts_site_id_at_idx ON freshcrawl.site_counts USING btree (site_id, at) WHERE (counts ? 'extracted'::text);


CREATE INDEX site_counts_site_id_step_at_idx ON freshcrawl.site_counts USING btree (site_id, step, at);


CREATE INDEX site_hosts_host_id_idx ON freshcrawl.site_hosts USING btree (host_id);


CREATE INDEX step_runs_cycle_id_idx ON freshcrawl.step_runs USING btree (cycle_id);


CREATE INDEX unmatched_site_id_last_at_idx ON freshcrawl.unmatched USING btree (site_id, last_at);


ALTER TABLE ONLY freshcrawl.alert_states
    ADD CONSTRAINT alert_states_region_fkey FOREIGN KEY (region) REFERENCES freshcrawl.regions(code) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.alerts
    ADD CONSTRAINT alerts_region_fkey FOREIGN KEY (region) REFERENCES freshcrawl.regions(code) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.backfill_errors
    ADD CONSTRAINT backfill_errors_region_fkey FOREIGN KEY (region) REFERENCES freshcrawl.regions(code) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.backfills
    ADD CONSTRAINT backfills_region_fkey FOREIGN KEY (region) REFERENCES freshcrawl.regions(code) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.backfills
    ADD CONSTRAINT backfills_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.blocked_ads
    ADD CONSTRAINT blocked_ads_block_id_fkey FOREIGN KEY (block_id) REFERENCES freshcrawl.blocks(id);


ALTER TABLE ONLY freshcrawl.cycles
    ADD CONSTRAINT cycles_region_fkey FOREIGN KEY (region) REFERENCES freshcrawl.regions(code) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.failed_logins
    ADD CONSTRAINT failed_logins_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.layouts
    ADD CONSTRAINT layouts_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.link_scopes
    ADD CONSTRAINT link_scopes_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.list_pages
    ADD CONSTRAINT list_pages_list_id_fkey FOREIGN KEY (list_id) REFERENCES freshcrawl.lists(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.lists
    ADD CONSTRAINT lists_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.referrals
    ADD CONSTRAINT referrals_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.repairs
    ADD CONSTRAINT repairs_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.seed_files
    ADD CONSTRAINT seed_files_region_fkey FOREIGN KEY (region) REFERENCES freshcrawl.regions(code) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.seed_origins
    ADD CONSTRAINT seed_origins_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.site_counts
    ADD CONSTRAINT site_counts_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.site_hosts
    ADD CONSTRAINT site_hosts_host_id_fkey FOREIGN KEY (host_id) REFERENCES freshcrawl.hosts(id);


ALTER TABLE ONLY freshcrawl.site_hosts
    ADD CONSTRAINT site_hosts_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.site_notes
    ADD CONSTRAINT site_notes_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.sites
    ADD CONSTRAINT sites_region_fkey FOREIGN KEY (region) REFERENCES freshcrawl.regions(code) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.step_runs
    ADD CONSTRAINT step_runs_cycle_id_fkey FOREIGN KEY (cycle_id) REFERENCES freshcrawl.cycles(id) ON DELETE CASCADE;


ALTER TABLE ONLY freshcrawl.unmatched
    ADD CONSTRAINT unmatched_site_id_fkey FOREIGN KEY (site_id) REFERENCES freshcrawl.sites(id) ON DELETE CASCADE;



