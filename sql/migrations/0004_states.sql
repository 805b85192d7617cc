-- An ad's state has a cause, and `reason` is only shown. crawler/lifecycle/transitions.py lists both.
ALTER TABLE ads
    ADD cause text,
    DROP CONSTRAINT ads_state_check,
    ADD CHECK (state IN ('new', 'live', 'closed', 'purged', 'merged', 'filtered', 'set_aside')) NOT VALID;

-- Only the rows whose cause or state decides something are written, so this is one pass and few writes.
-- A rejection that Solr has since made good is dropped.
UPDATE ads a
SET cause = CASE WHEN NOT r.mended THEN r.cause END, reason = CASE WHEN NOT r.mended THEN a.reason END,
    state = CASE WHEN r.cause = 'same_page' THEN 'merged'
                 WHEN a.state = 'closed' AND a.closed_at IS NULL THEN 'purged'
                 ELSE a.state END
FROM (SELECT id, state = 'closed' AND closed_at IS NULL AS purged,
             state = 'live' AND sent_revision IS NOT DISTINCT FROM revision AS mended,
             CASE WHEN reason = 'its valid_through has passed' THEN 'valid_through'
                  WHEN starts_with(reason, 'a backfill found it, and it was not posted') THEN 'outside_window'
                  WHEN starts_with(reason, 'it is the same page as the ad first seen at ') THEN 'same_page'
                  WHEN starts_with(reason, 'the classifier failed') THEN 'classifier_failed'
                  WHEN starts_with(reason, 'Solr rejected it') THEN 'rejected' END AS cause
      FROM ads WHERE reason IS NOT NULL) r
WHERE a.id = r.id AND (r.cause IS NOT NULL OR r.purged);

ALTER TABLE crawldb ADD barred boolean NOT NULL DEFAULT false;     -- robots.txt barred the last attempt
UPDATE crawldb SET barred = true WHERE http_status IS NULL AND reason LIKE 'barred by %/robots.txt';

-- Any command may record a definition. Only a cycle applies it to the site's ads.
ALTER TABLE sites
    ADD applied text,                               -- the last `definition` that was applied
    ADD reranked boolean NOT NULL DEFAULT false;    -- its rank among copies changed, and dedup has yet to hear
UPDATE sites SET applied = definition;

-- A collection that serving_index is filling, to replace one with an older configset; and the last ad sent to it.
ALTER TABLE regions ADD next_collection text, ADD filled_to bigint NOT NULL DEFAULT 0;
