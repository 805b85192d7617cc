-- foreign --
-- Among the latest live ads of each site that has ever had a foreign one. The note's message is the region's country.
SELECT n.site_id, n.message AS country, count(*) AS ads, count(*) FILTER (WHERE a.is_foreign) AS strays,
       mode() WITHIN GROUP (ORDER BY a.location) FILTER (WHERE a.is_foreign) AS example
FROM site_notes n,
     LATERAL (SELECT NOT c.classified -> 'country_codes' ? n.message AS is_foreign, c.fields ->> 'location' AS location
              FROM (SELECT id FROM ads WHERE site_id = n.site_id AND state = 'live' ORDER BY id DESC LIMIT %(latest)s) a
              JOIN contents c ON c.ad_id = a.id) a
WHERE n.kind = 'foreign' AND n.site_id = ANY(%(site_ids)s::integer[])
GROUP BY 1, 2;

-- unplaced --
SELECT n.site_id, count(*) AS ads, max(a.reason) AS reason
FROM site_notes n,
     LATERAL (SELECT cause, state, reason FROM ads WHERE site_id = n.site_id ORDER BY id DESC LIMIT %(latest)s) a
WHERE n.kind = 'no_country' AND n.site_id = ANY(%(site_ids)s::integer[]) AND a.state = 'filtered' AND a.cause = 'no_country'
GROUP BY 1;
