"""A cycle costs what changed, not what exists. Judged by the rows that Postgres says it read, never by time."""

from datetime import timedelta

from tests.support.stack import eventually

OLD_ADS = 30_000
MOST_ROWS_READ = OLD_ADS // 10

# Old ads of the same site, host and list as the real ones, so that no filter on those can pass for a cheap query.
FILL = """
CREATE TEMP TABLE old AS
SELECT 1000000 + n AS id, s.id AS site_id, l.id AS list_id, h.host_id, 'http://127.0.0.1:9/old/' || n AS url,
       now() - interval '1 hour' AS at, hashtextextended(n::text, 1) AS key
FROM generate_series(1, %s) n, sites s JOIN lists l ON l.site_id = s.id JOIN site_hosts h ON h.site_id = s.id;
INSERT INTO ads (id, site_id, state, url, link, first_seen, backlog, listed, absent, entry_id, failures, revision,
                 sent_revision, valid_through)
SELECT id, site_id, 'live', url, url, at, false, '{}', false, key, 0, 1, 1, at + interval '1 year' FROM old;
INSERT INTO ad_keys SELECT key, id FROM old;
INSERT INTO contents (ad_id, fields, read_at) SELECT id, '{"title": "Old"}', at FROM old;
INSERT INTO listings SELECT id, list_id, at, 1000000 FROM old;
INSERT INTO arrivals
SELECT id, site_id, at, at + interval '1 year', at + interval '1 year' FROM old;
INSERT INTO ad_events (ad_id, at, what) SELECT id, at, 'edited' FROM old;
INSERT INTO crawldb (id, ad_id, site_id, host_id, url, status, due, fetched_at)
SELECT key, id, site_id, host_id, url, 2, at + interval '1 year', at FROM old;
INSERT INTO segments (id, region, name, step, state, bytes, records, sha256, created_at, changed_at)
OVERRIDING SYSTEM VALUE
SELECT id, 'hk', url, 'linkpage', 'sealed', 60000000, 1, '', at, at + interval '1 year' FROM old;
INSERT INTO captures SELECT id, id, 0, 1, 0, 'good' FROM old;
INSERT INTO feed (seq, ad_id, digest, at, region, op)
SELECT id + (SELECT max(seq) FROM feed), id, key, at + interval '1 year', 'hk', 'new' FROM old;
INSERT INTO feed_documents SELECT id, key, '{}' FROM old;
INSERT INTO link_targets SELECT key, 1, 'hk', url FROM old;
INSERT INTO links SELECT key, id, '{Old}' FROM old;
INSERT INTO sketches SELECT id, ARRAY[key] FROM old;
INSERT INTO bands SELECT key, id FROM old;
ANALYZE;
"""

ROWS_READ = """
SELECT t.relname,
       t.seq_tup_read + (SELECT coalesce(sum(idx_tup_read), 0) FROM pg_stat_user_indexes WHERE relid = t.relid)
FROM pg_stat_user_tables t JOIN pg_class c ON c.oid = t.relid WHERE c.reltuples >= %s
"""


def rows_read(project):
    """Per large table. A backend reports its counts as it ends."""
    others = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    eventually(lambda: not project.sql(others), what="that all connections end")
    return dict(project.sql(ROWS_READ, OLD_ADS))


def read_heavily(before, after):
    return {table: after[table] - count for table, count in before.items() if after[table] - count > MOST_ROWS_READ}


def test_no_query_of_a_cycle_reads_a_whole_large_table(project, board, make_board, region):
    other = make_board(style="jsonld")
    edited, closed, unlisted, moved, *_ = ads = board.post(15)
    region.run_cycle()
    project.sql(FILL, OLD_ADS)
    before = rows_read(project)
    assert len(before) >= 13

    region.add_site("other", other.definition())
    board.post(5)
    other.post_copy(ads[-1])
    board.edit(edited, title="Head Welder")
    board.close(closed)
    board.close(unlisted, how="unlist")
    board.move(moved)
    reports = [region.run_cycle(after=timedelta(days=days)) for days in (2, 1, 100)]

    assert reports[0]["fetch"]["edited"] == reports[0]["fetch"]["closed"] == reports[0]["dedup"]["copies"] == 1
    assert reports[0]["frontpage"]["made_due"] >= 1
    assert reports[2]["merge_segments"]["ads_past_retention"] >= 1
    after = rows_read(project)
    assert read_heavily(before, after) == {}

    project.sql("SELECT max(url) FROM ads")
    assert set(read_heavily(after, rows_read(project))) == {"ads"}
