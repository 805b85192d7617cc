-- note --
UPDATE sites s
SET replayed_to = greatest(r.ad_id, CASE WHEN s.replayed_with = r.marks THEN s.replayed_to END), replayed_with = r.marks
FROM json_to_recordset(%(rows)s) AS r(site_id integer, marks text, ad_id bigint) WHERE s.id = r.site_id;

-- replayed_with --
SELECT replayed_with FROM sites WHERE id = %(site_id)s;

-- stored_fill --
WITH read AS (
    SELECT a.id, CASE WHEN %(field)s = 'description' THEN c.description IS NULL ELSE NOT c.fields ? %(field)s END AS lacks
    FROM (SELECT id FROM (SELECT id, state, fetched_at FROM ads WHERE site_id BETWEEN %(site_id)s AND %(site_id)s
                          ORDER BY site_id DESC, id DESC LIMIT 2000) a
          WHERE state = 'live' AND fetched_at <= to_timestamp(%(read_by)s) ORDER BY fetched_at DESC LIMIT %(limit)s) a,
         LATERAL (SELECT fields, description FROM contents WHERE ad_id = a.id LIMIT 1) c)
SELECT (SELECT count(*) FROM read) AS ads, (SELECT count(*) FROM read WHERE lacks) AS without, s.replayed_with,
       (SELECT coalesce(max(id) <= s.replayed_to AND avg(lacks::integer) > 0.5, false)
        FROM (SELECT * FROM read ORDER BY id DESC LIMIT 5) newest) AS newest_still_lack
FROM sites s WHERE s.id = %(site_id)s;

-- unmatched --
SELECT site_id, field, value, last_at AS at FROM unmatched WHERE site_id = ANY(%(site_ids)s::integer[]);

-- drop_unmatched --
DELETE FROM unmatched u USING json_to_recordset(%(rows)s) AS r(site_id integer, field text, value text)
WHERE (u.site_id, u.field, u.value) = (r.site_id, r.field, left(r.value, 200));

-- outside --
-- The values that live ads have which the replay's window left out.
SELECT DISTINCT r.* FROM json_to_recordset(%(rows)s) AS r(site_id integer, field text, value text, at timestamptz)
JOIN ads a ON a.site_id = r.site_id AND a.state = 'live' AND (a.first_seen < %(starts)s OR a.first_seen >= %(ends)s)
JOIN contents c ON c.ad_id = a.id AND left(c.fields->>r.field, 200) = r.value AND NOT c.classified ? (r.field || '_code');
