-- take --
-- New ads first. Only a window of the queue is sorted, so a long one costs no more per batch.
WITH chosen AS (
    SELECT w.ctid FROM (SELECT ctid, ad_id FROM work WHERE region = %(region)s AND queue = %(queue)s
                        ORDER BY ad_id DESC LIMIT 4 * %(limit)s) w
    ORDER BY (SELECT true FROM arrivals WHERE ad_id = w.ad_id AND searchable_at IS NULL) NULLS LAST, w.ad_id
    LIMIT %(limit)s),
taken AS (DELETE FROM work WHERE ctid = ANY(ARRAY(SELECT ctid FROM chosen)) RETURNING ad_id)
UPDATE ads SET revision = revision + 1 WHERE id = ANY(ARRAY(SELECT ad_id FROM taken))
RETURNING id, site_id;

-- add --
INSERT INTO batches (region, state, created_at, ad_ids) VALUES (%(region)s, %(state)s, %(now)s, %(ids)s::bigint[])
RETURNING id;

-- in_state --
SELECT id FROM batches WHERE region = %(region)s AND state = %(state)s ORDER BY id LIMIT %(limit)s;

-- ad_ids --
SELECT ad_ids FROM batches WHERE id = %(id)s;

-- extend --
UPDATE ads SET revision = revision + 1 WHERE id = ANY(%(ids)s::bigint[]);
UPDATE batches SET ad_ids = ad_ids || %(ids)s::bigint[] WHERE id = %(id)s;

-- finish --
UPDATE batches SET state = 'finished' WHERE id = %(id)s;

-- unready --
-- Ads that changed again since their batch. A later batch brings them, once dedup has seen the change.
SELECT ad_id FROM work WHERE region = %(region)s AND queue IN ('classify', 'index') AND ad_id = ANY(%(ids)s::bigint[])
UNION
SELECT id FROM (SELECT unnest(ad_ids) AS id FROM batches WHERE region = %(region)s AND state = 'built') b
WHERE id = ANY(%(ids)s::bigint[]);

-- delete --
DELETE FROM batches WHERE id = ANY(%(ids)s::bigint[]);

-- record_sent --
WITH changed AS (
    SELECT a.id, a.site_id, a.state = 'live' AND a.cause IS NOT NULL AND r.revision IS NOT NULL AS had_failed,
           coalesce(r.revision, 0) - coalesce(a.sent_revision, 0) AS revisions,
           (r.revision IS NOT NULL)::integer - (a.sent_revision IS NOT NULL)::integer AS gain
    FROM json_to_recordset(%(rows)s) AS r(id bigint, revision integer) JOIN ads a ON a.id = r.id),
sent AS (UPDATE ads a SET sent_revision = r.revision, merged_at = %(now)s
         FROM json_to_recordset(%(rows)s) AS r(id bigint, revision integer) WHERE a.id = r.id),
counted AS (UPDATE sites s SET searchable = searchable + c.gain, revisions = s.revisions + c.revisions
            FROM (SELECT site_id, sum(gain) AS gain, sum(revisions) AS revisions FROM changed GROUP BY 1) c
            WHERE s.id = c.site_id)
SELECT id FROM changed WHERE had_failed;

-- record_arrivals --
-- An ad has arrived once it, or the ad that it is a copy of, is searchable.
UPDATE arrivals SET searchable_at = %(now)s, settled_at = coalesce(settled_at, %(now)s)
WHERE ad_id = ANY(%(ids)s::bigint[] || ARRAY(SELECT ad_id FROM arrivals WHERE site_id = ANY(%(site_ids)s::integer[]) AND settled_at IS NULL))
  AND searchable_at IS NULL
  AND (SELECT (SELECT sent_revision FROM ads w WHERE w.id = coalesce(a.copy_of, a.id)) FROM ads a
       WHERE a.id = arrivals.ad_id AND a.state = 'live') IS NOT NULL;
