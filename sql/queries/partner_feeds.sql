-- unchanged --
SELECT wanted.hash, l.ad_id FROM unnest(%(hashes)s::bigint[]) AS wanted(hash),
     LATERAL (SELECT ad_id FROM listings WHERE row_hash = wanted.hash AND list_id = %(list_id)s LIMIT 1) l,
     LATERAL (SELECT FROM ads WHERE id = l.ad_id AND NOT absent AND missed_at IS NULL
                                AND (%(closed_too)s OR state NOT IN ('closed', 'purged')) OFFSET 0) a;

-- holders --
SELECT k.key, (SELECT row_hash FROM listings WHERE ad_id = k.ad_id AND list_id = %(list_id)s), a.listed_hash,
       NOT a.absent AND a.missed_at IS NULL AND a.state NOT IN ('closed', 'purged') AS is_listed
FROM ad_keys k, LATERAL (SELECT * FROM ads WHERE id = k.ad_id OFFSET 0) a
WHERE k.key = ANY(%(keys)s::bigint[]);

-- save_rows --
INSERT INTO listings SELECT * FROM json_populate_recordset(NULL::listings, %(rows)s)
ON CONFLICT (ad_id, list_id) DO UPDATE SET sweep_no = greatest(listings.sweep_no, excluded.sweep_no), row_hash = excluded.row_hash;

-- show_again --
UPDATE listings SET sweep_no = %(sweep_no)s WHERE ctid = ANY(ARRAY(
    SELECT (SELECT ctid FROM listings WHERE ad_id = shown.id AND list_id = %(list_id)s)
    FROM unnest(%(ids)s::bigint[]) AS shown(id))) AND sweep_no < %(sweep_no)s;

-- repeat_sweep --
UPDATE listings SET sweep_no = %(sweep_no)s WHERE list_id = %(list_id)s AND sweep_no = %(earlier)s;
