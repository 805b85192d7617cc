-- The change feed: what was published, in the order of its commits. docs/guides/changes.md explains it to readers.

-- A row goes once `retention` has passed both it and the ad's next row. So each searchable ad has one.
CREATE TABLE feed (
    seq         bigint PRIMARY KEY,     -- microseconds, so that a restored database never gives one out again
    next_seq    bigint,                 -- the ad's next row
    ad_id       bigint NOT NULL,
    digest      bigint,                 -- its row in feed_documents; null if closed, or published before the feed began
    replaced_by bigint,
    at          timestamptz NOT NULL,
    region      text NOT NULL,
    op          text NOT NULL CHECK (op IN ('new', 'updated', 'closed')),
    cause       text,
    copies      bigint[]                -- the ads that it stood for
) WITH (fillfactor = 90);

INSERT INTO feed (seq, ad_id, at, region, op, copies)
SELECT (date_part('epoch', now()) * 1e6)::bigint - row_number() OVER (ORDER BY a.id DESC), a.id, now(), s.region, 'new', c.ids
FROM ads a JOIN sites s ON s.id = a.site_id
LEFT JOIN (SELECT copy_of, array_agg(id) AS ids FROM ads WHERE copy_of IS NOT NULL GROUP BY 1) c ON c.copy_of = a.id
WHERE a.sent_revision IS NOT NULL;

CREATE INDEX ON feed (ad_id);
CREATE INDEX ON feed (region, seq);
CREATE INDEX ON feed ((seq::text));     -- for the view's cursor

-- Written before the document goes to Solr, so that a merge need not hold its documents in memory.
CREATE TABLE feed_documents (
    ad_id       bigint NOT NULL,
    digest      bigint NOT NULL,
    doc         json NOT NULL,
    PRIMARY KEY (ad_id, digest)
);

DO $$ BEGIN
    ALTER TABLE feed_documents ALTER doc SET COMPRESSION lz4;
    ALTER TABLE contents ALTER fields SET COMPRESSION lz4;
    ALTER TABLE ads ALTER listed SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

-- A region's newest change that is past `retention`. It outlives a forgotten region, as its `closed` rows do.
CREATE TABLE feed_horizons (
    region      text PRIMARY KEY,
    seq         bigint NOT NULL
);

CREATE VIEW changes AS
SELECT f.seq::text AS cursor, f.op, f.ad_id::text AS id, f.region, f.at, d.doc::jsonb AS doc, f.cause,
       f.replaced_by::text AS replaced_by, f.op <> 'closed' AND f.next_seq IS NULL AS searchable
FROM feed f LEFT JOIN feed_documents d USING (ad_id, digest)
WHERE f.digest IS NULL OR d.ad_id IS NOT NULL;

CREATE VIEW expired_changes AS SELECT region, seq::text AS cursor FROM feed_horizons;
