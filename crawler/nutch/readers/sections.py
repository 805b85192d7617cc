"""Lays a segment's records out as Nutch's readseg does."""

from collections.abc import Iterable, Iterator
from itertools import count

from crawler.nutch.readers.layout import Block, one_line
from crawler.nutch.readers.segments import Record


def get_lines(url: str, records: list[Record]) -> Iterator[str]:
    yield one_line(f"SegmentReader: get '{url}'")
    if not records:
        yield "not found"
    for record in records:
        yield from _sections(record, ("Crawl Generate", "Crawl Fetch", "Crawl Parse"))


def dump_lines(records: Iterable[Record]) -> Iterator[str]:
    """The target of each link that a link crawl follows gets a record too."""
    numbers = count()
    for record in records:
        yield from ("", f"Recno:: {next(numbers)}", f"URL:: {record['url']}", "")
        yield from _sections(record, ("CrawlDatum",) * 3)
        for linked in (record.get("crawl_parse") or [])[1:]:
            yield from ("", f"Recno:: {next(numbers)}", f"URL:: {linked.url}", "", "CrawlDatum::", *linked.lines(), "")


def _sections(record: Record, labels: tuple[str, ...]) -> Iterator[str]:
    if content := record.get("content"):
        yield from ("Content::", "Version: -1", f"url: {record['url']}", f"base: {record['url']}")
        yield one_line(f"contentType: {content['content_type']}")
        yield f"metadata: {_pairs([*content['headers'], ('nutch.segment.name', record['segment'])])}"
        yield "Content:"
        text = content["text"] if "text" in content else f"({content['bytes']:,} bytes that are not text)"
        yield from (text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n"), "")
    signature = record["crawl_parse"][0] if record.get("crawl_parse") else None
    blocks: tuple[Block | None, ...] = (record.get("crawl_generate"), record.get("crawl_fetch"), signature)
    for label, block in zip(labels, blocks, strict=True):
        if block:
            yield from (f"{label}::", *block.lines(), "")
    if data := record.get("parse_data"):
        yield from ("ParseData::", "Version: 5", f"Status: {data['status']}", one_line(f"Title: {data['title']}"))
        yield f"Outlinks: {len(data['outlinks'])}"
        yield from (one_line(f"  outlink: toUrl: {one['to_url']} anchor: {one['anchor']}") for one in data["outlinks"])
        yield f"Content Metadata: {_pairs(data['content_metadata'])}"
        yield from (f"Parse Metadata: {_pairs(data['parse_metadata'].items())}", "")
    if record.get("parse_text") is not None:
        yield from ("ParseText::", record["parse_text"], "")


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return one_line("".join(f"{key}={value} " for key, value in pairs))
