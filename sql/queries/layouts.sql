-- of_sites --
SELECT site_id, selectors, common FROM layouts WHERE site_id = ANY(%(site_ids)s::integer[]);

-- save --
INSERT INTO layouts
SELECT r.* FROM jsonb_to_recordset(%(rows)s) AS r (site_id integer, selectors text[], common bigint[])
JOIN sites s ON s.id = r.site_id
ON CONFLICT (site_id) DO UPDATE SET selectors = excluded.selectors, common = excluded.common;
