"""Follows ads through Postgres, for tests in which Solr is not the point."""

import gzip
from datetime import timedelta

CRAWL = ("frontpage", "linkpage", "classify", "write_urls", "inject", "generate", "fetch")
RECHECK = ("generate", "fetch")
DAY = timedelta(days=1, minutes=1)
SWEEP = timedelta(hours=2, minutes=1)


def live_urls(project):
    urls = [row.url for row in project.sql("SELECT url FROM ads WHERE state = 'live'")]
    assert len(urls) == len(set(urls)), "two live ads have one URL"
    return set(urls)


def live_fields(project, name):
    rows = project.sql("SELECT url, fields FROM ads JOIN contents ON ad_id = id WHERE state = 'live'")
    return {row.url: row.fields.get(name) for row in rows}


def redirect(board, ad, to):
    from crawler.demo.server import Reply

    board.route(ad.path, Reply(status=302, headers={"Location": to}))


def everything_stored(project):
    tables = project.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'freshcrawl'")
    rows = [row for table in tables for row in project.sql(f"SELECT t::text FROM {table.tablename} t")]
    files = [gzip.decompress(file.read_bytes()) for file in project.home.path.rglob("*.warc.gz")]
    assert files
    return repr(rows) + repr(files)
