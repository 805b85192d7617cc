-- first_of_lists --
SELECT list_id, request, reader, version, checked_at, facts FROM list_pages
WHERE list_id = ANY(%(list_ids)s::integer[]) AND page_no < %(pages)s;

-- get --
SELECT list_id, request, reader, version, checked_at, facts FROM list_pages
WHERE list_id = %(list_id)s AND request = %(request)s;

-- save --
INSERT INTO list_pages
SELECT list_id, request, page_no, reader, version, checked_at, facts, keys, sweep_no, sweep_no
FROM json_populate_recordset(NULL::list_pages, %(rows)s)
ON CONFLICT (list_id, request) DO UPDATE
SET (page_no, reader, version, checked_at, facts, keys, sweep_no, listed_no)
  = (excluded.page_no, excluded.reader, excluded.version, excluded.checked_at, excluded.facts, excluded.keys,
     excluded.sweep_no, excluded.listed_no);

-- seen_again --
UPDATE list_pages p SET sweep_no = r.sweep_no, checked_at = r.checked_at, version = r.version
FROM json_populate_recordset(NULL::list_pages, %(rows)s) r
WHERE (p.list_id, p.request) = (r.list_id, r.request)
  AND (p.sweep_no, p.checked_at, p.version) <> (r.sweep_no, r.checked_at, r.version);

-- update_listings --
-- For the ads on pages that came again unchanged.
WITH owed AS (
    UPDATE list_pages SET listed_no = sweep_no WHERE list_id = ANY(%(list_ids)s::integer[]) AND listed_no < sweep_no
    RETURNING list_id, keys, sweep_no)
UPDATE listings l SET sweep_no = shown.sweep_no
FROM (SELECT (SELECT ad_id FROM ad_keys WHERE key = k) AS ad_id, list_id, max(sweep_no) AS sweep_no
      FROM owed, unnest(keys) k GROUP BY 1, 2) shown
WHERE (l.ad_id, l.list_id) = (shown.ad_id, shown.list_id) AND l.sweep_no < shown.sweep_no;

-- lists_of_sites --
SELECT id FROM lists WHERE site_id = ANY(%(site_ids)s::integer[]);

-- drop_unseen --
DELETE FROM list_pages p USING lists l, sites s
WHERE s.id = ANY(%(site_ids)s::integer[]) AND l.site_id = s.id AND p.list_id = l.id AND p.sweep_no < s.sweep_no;

-- reread_by --
UPDATE sites s SET reread_at = least(s.reread_at, r.at, CASE WHEN r.after_a_sweep THEN r.now + s.sweep END)
FROM (SELECT site_id, min(at) FILTER (WHERE NOT after_a_sweep) AS at, min(at) AS now, bool_or(after_a_sweep) AS after_a_sweep
      FROM json_to_recordset(%(rows)s) AS r(site_id integer, at timestamptz, after_a_sweep boolean) GROUP BY 1) r
WHERE s.id = r.site_id;

-- outdate --
WITH due AS (UPDATE sites SET reread_at = NULL WHERE id = ANY(%(site_ids)s::integer[]) AND reread_at <= %(now)s RETURNING id)
UPDATE list_pages p SET reader = 0 FROM lists l, due WHERE l.site_id = due.id AND p.list_id = l.id;
