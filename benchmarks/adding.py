"""How many of 200 employers `add` leaves ready, and whether any is ready with wrong ads.

    python -m benchmarks.adding [SEED] [KIND ...] [--show]

Each employer is a server on loopback. The saved careers pages of real employers come first, with every address turned
to that server, and written ads behind their links. The others are made up, in the kinds of tests/support/employers.py.
Each ready site is then read in full, and its ads are compared with those that the employer has.
"""

import csv
import os
import re
import socket
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

from crawler.authoring.add.run import add_rows
from crawler.authoring.add.sheet import Row
from crawler.authoring.preview import try_ad, try_list
from crawler.authoring.suggest.definition import suggest
from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home
from crawler.config.regions import load_region
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.demo.texts import write_ad
from crawler.extraction.document import Document
from crawler.extraction.finding.words import plain
from crawler.extraction.records import Cursor, Entry, Page
from tests.support.employers import KINDS, Employer, employer
from tests.support.shared_data import SHARED_DATA
from tests.support.website import Website

EMPLOYERS = 200
_HOST = re.compile(rb"(?:https?:|(?<=[\"'(]))(?://|\\/\\/|\\u002[fF]\\u002[fF])([\w-]+(?:\.[\w-]+)+)")


@dataclass(frozen=True)
class Served:
    kind: str
    url: str
    fault: Callable[[Site], str | None]
    """What is wrong with the ads that a definition gives."""


def _get(request: Request) -> Page:
    try:
        with urlopen(request.url) as reply:
            return Page(request.url, reply.read(), headers=tuple(reply.headers.items()))
    except HTTPError as error:
        return Page(request.url, b"", error.code)


def _entries(site: Site, pages: int) -> list[Entry]:
    found: list[Entry] = []
    cursor: Cursor | None = Cursor(site.starts[0])
    while cursor and (pages := pages - 1) >= 0:
        listed = try_list(site, cursor, _get).result
        found, cursor = [*found, *listed.entries], listed.next
    return found


def _made_up(made: Employer, kind: str, website: Website) -> Served:
    def fault(site: Site) -> str | None:
        ads = [try_ad(site, entry, _get).fields for entry in _entries(site, 5)]
        found = sorted((ad.get("title", ""), plain(ad.get("description", ""))) for ad in ads)
        if [title for title, _ in found] != sorted(ad["title"] for ad in made.ads):
            return f"its titles are {[title for title, _ in found]}"
        lines = [(ad["title"], plain(ad["description"].split("\n")[3])) for ad in made.ads]
        is_whole = all(any(title == its and line in text for its, text in found) for title, line in lines)
        return None if is_whole else "a description is missing"

    return Served(kind, made.serve(website), fault)


def _real(row: dict[str, str], website: Website) -> Served:
    address = urlsplit(row["url"] or "https://careers.example/jobs")

    def local(found: re.Match[bytes]) -> bytes:
        return website.origin.encode() + (b"" if found[1].decode() == address.netloc else b"/at/" + found[1])

    def identity(link: str) -> str | None:
        path = link.removeprefix(website.origin)
        original = f"https://{path[4:]}" if path.startswith("/at/") else f"https://{address.netloc}{path}"
        found = re.search(row["link_regex"], original) if row["link_regex"] else None
        return found[1] if found else None

    body = _HOST.sub(local, (SHARED_DATA / "careers" / row["file"]).read_bytes())
    url, headers = website.origin + (address.path or "/"), {"Content-Type": f"text/html; charset={row['charset']}"}
    page = Page(url, body, headers=tuple(headers.items()))
    document = Document(page)
    titles = {document.resolve(node.attrs.sget("href")) or "": node.text(strip=True) for node in document.tags("a")}
    with suppress(FreshcrawlError):  # for the titles of ads that only a script holds
        titles |= {ad.link: ad.fields.get("title", "") for ad in suggest(page).ads}
    frame = Employer(0)
    for number, (link, title) in enumerate(titles.items()):
        text = frame.text(write_ad("au", 1, number)) if identity(link) else "<p>We have built boats since 1952.</p>"
        website.reply(
            link.removeprefix(website.origin).partition("#")[0], frame.framed(f"<h1>{title}</h1>{text}", title)
        )
    website.reply(address.path or "/", body, headers=headers)

    def fault(site: Site) -> str | None:
        entries = _entries(site, 1)
        if row["shape"] == "inline":
            found = {plain(entry.fields.get("title", "")) for entry in entries}
            return None if found == set(map(plain, row["title"].split(" || "))) else f"its titles are {found}"
        ads = {identity(entry.link) for entry in entries}
        if None in ads:
            return f"it gives {next(entry.link for entry in entries if not identity(entry.link))}"
        return None if len(ads) >= 0.9 * int(row["ads"]) else f"it gives {len(ads)} of {row['ads']} ads"

    return Served("real pages", url, fault)


def _employers(stack: ExitStack, seed: int, wanted: tuple[str, ...]) -> Iterator[Served]:
    rows = []
    if (index := SHARED_DATA / "careers" / "index.tsv").is_file():
        with index.open(encoding="utf-8", newline="") as text:
            every = csv.DictReader(text, delimiter="\t", quoting=csv.QUOTE_NONE)
            rows = [row for row in every if row["kind"] == "list" and row["expect"] == "ads"]
    yield from (
        _real(row, stack.enter_context(Website(0.2)))
        for row in rows
        if row["file"].startswith(wanted) or "real" in wanted
    )
    for number, kind in zip(range(EMPLOYERS - len(rows)), cycle(KINDS)):
        if kind.__name__.startswith(wanted):
            yield _made_up(employer(kind, 1000 * seed + number), kind.__name__, stack.enter_context(Website(0.2)))


def _only_loopback(look_up: Callable[..., Any]) -> Callable[..., Any]:
    """In case a saved page holds an address in a form that was not turned."""

    def guarded(host: str, *rest: Any, **options: Any) -> Any:
        if host != "127.0.0.1":
            raise socket.gaierror(f"{host} is not on loopback")
        return look_up(host, *rest, **options)

    return guarded


def main() -> None:
    seed = next((int(word) for word in sys.argv[1:] if word.isdigit()), 1)
    wanted = tuple(word for word in sys.argv[1:] if not word.isdigit() and word != "--show") or ("",)
    socket.getaddrinfo = _only_loopback(socket.getaddrinfo)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (folder / "regions/au").mkdir(parents=True)
        (folder / "regions/au/region.yaml").write_text("delay: 0\n", encoding="utf-8")
        for name in [name for name in os.environ if name.startswith("FRESHCRAWL_") or name.lower().endswith("_proxy")]:
            del os.environ[name]
        os.environ["FRESHCRAWL_HOME"] = str(folder)
        home, served = Home.from_environment(), list(_employers(stack, seed, wanted))
        outcomes = add_rows(home, load_region(home, "au"), [Row(one.url) for one in served], lambda *_: None)
        sites = load_region(home, "au").sites
        for one, outcome in zip(served, outcomes, strict=True):
            fault = one.fault(sites[outcome.name or ""]) if outcome.status == "ready" else None
            verdict = "wrong" if fault else outcome.status
            counts[one.kind][verdict] += 1
            counts["all"][verdict] += 1
            if fault or ("--show" in sys.argv and verdict != "ready"):
                print(f"{verdict}: {one.kind}, {urlsplit(one.url).path}: {fault or outcome.reason}")
    verdicts = ("ready", "review", "failed", "wrong")
    print(f"{'':24}{''.join(f'{verdict:>8}' for verdict in verdicts)}")
    for kind, its in sorted(counts.items(), key=lambda pair: pair[0] == "all"):
        print(f"{kind:24}{''.join(f'{its[verdict]:8}' for verdict in verdicts)}{its['ready'] / its.total():8.1%}")


if __name__ == "__main__":
    main()
