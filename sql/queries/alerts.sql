-- beat --
INSERT INTO heartbeat (at) VALUES (%(now)s) ON CONFLICT (only_row) DO UPDATE SET at = excluded.at;
DELETE FROM alerts WHERE at < %(forget_before)s;

-- told --
SELECT region, site, state FROM alert_states WHERE channel = %(channel)s;

-- tell --
DELETE FROM alert_states WHERE channel = %(channel)s;
INSERT INTO alert_states (channel, region, site, state)
SELECT %(channel)s, region, site, state FROM json_to_recordset(%(rows)s) AS r(region text, site text, state text)
WHERE region IN (SELECT code FROM regions);

-- add --
INSERT INTO alerts (channel, region, sites, state, problem, text, at)
SELECT %(channel)s, code, %(sites)s::text[], %(state)s, %(problem)s, %(text)s, %(now)s FROM regions WHERE code = %(region)s;

-- unsent --
SELECT * FROM alerts WHERE channel = %(channel)s AND sent_at IS NULL AND at > %(since)s ORDER BY id;

-- mark --
UPDATE alerts SET sent_at = %(sent_at)s, error = %(error)s WHERE id = %(id)s;

-- undelivered --
SELECT channel, count(*) AS alerts, (array_agg(error ORDER BY id) FILTER (WHERE error IS NOT NULL))[1] AS error
FROM alerts WHERE sent_at IS NULL AND at > %(since)s GROUP BY channel ORDER BY channel;

-- latest --
SELECT * FROM alerts WHERE channel = 'log' ORDER BY at DESC, id DESC LIMIT %(limit)s;

-- regions_since --
SELECT DISTINCT region FROM alerts WHERE channel = %(channel)s AND at > %(since)s;
