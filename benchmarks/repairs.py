"""How many redesigns are repaired, and whether any is repaired wrongly.

    python -m benchmarks.repairs [SEED ...] [SITE ...] [--show]

Each site is redesigned in each of the ways below. A third of its ads are kept from the repair. It counts as repaired if
every ad, and every value, is then read as it was before. Redesigns that break no selector are not counted,
nor are lists of one ad, which are never repaired.
"""

import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from selectolax.lexbor import LexborNode

from crawler.authoring.suggest.definition import load, suggest
from crawler.config.errors import FreshcrawlError
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.demo.styles import STYLES
from crawler.demo.texts import write_ad
from crawler.extraction.document import Document
from crawler.extraction.records import Page
from crawler.extraction.selectors import Scope, select
from tests.support.real_pages import real_pages
from tests.support.redesigns import HTML, Saved, demo_board, judge_repair, redesigned, saved
from tests.support.shared_data import SHARED_DATA

REDESIGNS = (
    ("classes",),
    ("wrappers", "tags"),
    ("order", "wrappers"),
    ("classes", "wrappers", "tags", "order"),
    ("script",),
)
VERDICTS = ("repaired", "partly", "refused", "wrong")


def sites(wanted: tuple[str, ...]) -> Iterator[tuple[str, str, Saved]]:
    for name, style in STYLES.items():
        if style.kind != "api" and name.startswith(wanted):
            yield "demo boards", name, demo_board(name)
    for real in real_pages():
        if real.outcome == "ok" and real.file.endswith(".html") and real.file.startswith(wanted):
            if real.kind == "list":
                yield "real lists", real.file, _list_alone(real.load_site(), real.page())
            elif real.kind == "detail" and real.load_site().detail_fields:
                yield "real ad pages", real.file, _copies(real.load_site(), real.page())
    folder = SHARED_DATA / "careers"
    if folder.is_dir():
        with (folder / "index.tsv").open(encoding="utf-8", newline="") as index:
            rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
        for row in (
            row for row in rows if (row["kind"], row["expect"]) == ("list", "ads") and row["file"].startswith(wanted)
        ):
            page = Page(row["url"] or "https://careers.example/jobs", (folder / row["file"]).read_bytes(), headers=HTML)
            try:
                definition = suggest(page).site
            except FreshcrawlError:
                continue
            if "frontpage" in definition:
                yield "real lists", row["file"], _list_alone(load(definition), page)


def _list_alone(site: Site, page: Page) -> Saved:
    """Only this page of it was saved."""
    assert site.frontpage
    site = replace(site, starts=(Request(page.url),), linkpage=None, frontpage=replace(site.frontpage, next=()))
    return Saved(site, {page.url: page})


def _copies(site: Site, page: Page) -> Saved:
    """Nine ads in the markup of one real page, behind a plain list."""
    pages = {"/jobs": "".join(f'<p><a href="/job/{number}">Job</a></p>' for number in range(9))}
    for number in range(9):
        document = Document(page, site.encoding)
        for posting in document.html.css('script[type="application/ld+json"], meta[charset], meta[http-equiv]'):
            posting.decompose()
        for name, text in write_ad("au", 1, number).items():
            for way in (way for rule in site.detail_fields.get(name, ()) for way in rule.select):
                for node in [] if way.startswith("json:") else select(way, Scope(document))[:1]:
                    if isinstance(node, LexborNode):
                        node.inner_html = text.replace("\n", "<br>")
        pages[f"/job/{number}"] = document.html.html or ""
    plain = saved({"frontpage": {"items": "a"}}, pages)
    return replace(plain, site=replace(plain.site, linkpage=site.linkpage))


def main() -> None:
    seeds = [int(word) for word in sys.argv[1:] if word.isdigit()] or [1, 2]
    wanted = tuple(word for word in sys.argv[1:] if not word.isdigit() and word != "--show") or ("",)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for group, name, before in sites(wanted):
        if sum(bool(fields) for _, fields in before.as_read[0].values()) < 2:
            continue
        for ways in REDESIGNS:
            for seed in seeds:
                verdict, detail = judge_repair(before, redesigned(before, ways, seed))
                for row in (group, " + ".join(ways), "all"):
                    counts[row][verdict] += 1
                if verdict == "wrong" or ("--show" in sys.argv and verdict in VERDICTS[1:]):
                    print(f"{verdict}: {name}, {'+'.join(ways)}, seed {seed}: {detail}", flush=True)
    print(f"{'':36}{''.join(f'{verdict:>10}' for verdict in VERDICTS)}")
    for row, its in sorted(counts.items(), key=lambda pair: pair[0] == "all"):
        share = its["repaired"] / max(sum(its[verdict] for verdict in VERDICTS), 1)
        print(f"{row:36}{''.join(f'{its[verdict]:10}' for verdict in VERDICTS)}{share:8.1%}")


if __name__ == "__main__":
    main()
