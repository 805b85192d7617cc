"""Repairs the selectors of a list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.authoring.preview import try_list
from crawler.authoring.suggest.adlinks import in_chrome, shape
from crawler.authoring.suggest.columns import json_selector
from crawler.authoring.suggest.data import find_data_list
from crawler.authoring.suggest.naming import ancestors
from crawler.authoring.suggest.rows import find_next
from crawler.authoring.trust import would_expand
from crawler.config.errors import FreshcrawlError
from crawler.config.patches import patched
from crawler.config.request import Request
from crawler.config.site import Chain, Paging, Site
from crawler.extraction.document import Document
from crawler.extraction.finding.words import plain
from crawler.extraction.lists import FIRST_LINK, read_list
from crawler.extraction.records import Cursor, Entry, ListPage
from crawler.extraction.selectors import Scope
from crawler.repair import rows as finding
from crawler.repair.examples import FETCH, ID, LINK, Example, Unproved, address_key, read, unsure_fields
from crawler.repair.fields import Draft, any_is_broken, mend_rules
from crawler.repair.rows import Recogniser, Rows
from crawler.repair.rules import leaves, ways_to
from crawler.sources.pages import Get
from crawler.storage.repairs import KnownAd

_TRIED = 16
_EXAMPLES = 60
_PAGES = 3


@dataclass(frozen=True)
class ListRepair:
    draft: Draft
    shown: Sequence[KnownAd]
    """The known ads on its first page, at their present addresses."""
    strangers: Sequence[Entry]
    """The entries there that are not known, the most doubtful first."""


def repair_list(
    site: Site, start: Request, document: Document, known: Sequence[KnownAd], page_two: str | None, get: Get
) -> ListRepair:
    """The draft is empty if the list reads as it did. Raises Unproved."""
    recogniser = Recogniser(site, known)
    shown = finding.anchors(document, recogniser)
    moved = _moved(site, document, known, shown, get)
    known = [moved.get(place, ad) for place, ad in enumerate(known)]
    offered = list(finding.in_markup(site, document, shown))
    if _reads_data(site) or max((rows.known for rows in offered), default=0) < sum(ad.is_listed for ad in known):
        offered += finding.in_data(site, document, recogniser, known)
    offered = [rows for rows in offered if rows.known > 1]
    if not offered:
        raise Unproved("its list page shows fewer than two of the known ads")
    on_page = max(rows.known for rows in offered)
    whole = [rows for rows in offered if rows.known == on_page]
    assert site.frontpage
    old = site.frontpage.items

    def rank(rows: Rows) -> tuple[int, ...]:
        return rows.items not in old, finding.are_nested(rows), _strays(rows), -len(rows.ads), -finding.size_of(rows)

    whole.sort(key=rank)
    tried: list[tuple[Rows, Draft, ListPage]] = []
    for rows in whole[:_TRIED]:
        sound = [len(page.entries) for _, its, page in tried if not its.lost]
        is_beaten = len(sound) > 1 or max(sound, default=0) >= len(rows.rows)
        if not is_beaten and (found := _with_rows(site, start, rows, known)):
            tried.append(found)
    if not tried:
        raise Unproved("no selectors give the known ads with their links, and nothing else")
    rows, draft, listed = min(
        tried, key=lambda found: (len(found[1].lost), -len(found[2].entries), bool(found[1].patch))
    )
    if draft.patch:
        said = f"The list gives {len(_keys(site, listed.entries))} ads on its first page, {on_page} of them known."
        draft.evidence.insert(0, said)
    if moved:
        draft.evidence.append("The ads have new addresses, whose pages hold the known texts. They will get new ids.")
    draft.add(_paging(patched(site, draft.patch), start, rows.document, known, page_two, get, bool(moved)))
    keys = {_key(site, ad.board_id, ad.link) for ad in known}
    strangers = [entry for entry in listed.entries if _key(site, entry.id, entry.link) not in keys]
    shapes = {shape(ad.link) for ad in known}
    strangers.sort(key=lambda entry: (shape(entry.link) in shapes, -len(set(site.list_fields) - set(entry.fields))))
    return ListRepair(draft, [known[place] for place in dict.fromkeys(rows.ads.values())], strangers)


def _reads_data(site: Site) -> bool:
    return bool(site.frontpage and site.frontpage.items[0].startswith("json:"))


def _key(site: Site, board_id: str | None, link: str) -> str:
    return board_id or address_key(site, link)


def _keys(site: Site, entries: Sequence[Entry]) -> set[str]:
    return {_key(site, entry.id, entry.link) for entry in entries}


def _place_in_page(row: LexborNode) -> tuple[str | None, ...]:
    return tuple(node.tag for node in (row, *ancestors(row)))


def _strays(rows: Rows) -> int:
    """How many rows with a link stand where no known ad does."""
    if not isinstance(rows.rows[0], LexborNode):
        return 0
    if len(rows.ads) == len(rows.rows):
        return 0
    places = {_place_in_page(rows.rows[number]) for number in rows.ads}
    others = (row for number, row in enumerate(rows.rows) if number not in rows.ads and row.css_first("a[href]"))
    return sum(_place_in_page(row) not in places for row in others)


def _with_rows(site: Site, start: Request, rows: Rows, known: Sequence[KnownAd]) -> tuple[Rows, Draft, ListPage] | None:
    front = site.frontpage
    assert front
    is_markup = isinstance(rows.rows[0], LexborNode)
    chains: dict[str, Chain] = {LINK: front.link or FIRST_LINK * is_markup, FETCH: front.fetch, ID: front.id}
    chains = {name: chain for name, chain in chains.items() if chain or name == LINK} | dict(front.fields)
    if "description" in chains:
        chains.pop("description_html", None)
    examples = _examples(site, rows, known)
    draft = Draft({} if rows.items in front.items[:1] else {"frontpage.items": rows.items})
    if not is_markup and rows.document.script != front.script:
        draft.patch["frontpage.script"] = next(iter(rows.document.script), None)
    if draft.patch or any_is_broken(site, chains, examples):
        draft.add(mend_rules(site, "frontpage", chains, examples))
    if {LINK, FETCH, ID} & {*draft.lost}:
        return None
    if is_markup and front.script and draft.patch and Document(rows.document.page, None, front.script).data is None:
        draft.patch["frontpage.script"] = None
    listed = read_list(patched(site, draft.patch), Cursor(start), rows.document.page)
    has_titles = "title" in front.fields and "title" not in draft.lost
    if draft.patch and has_titles and not all("title" in entry.fields for entry in listed.entries):
        return None
    wanted = {_key(site, known[place].board_id, known[place].link) for place in rows.ads.values()}
    others = _keys(site, listed.entries) - {_key(site, ad.board_id, ad.link) for ad in known}
    if not wanted <= _keys(site, listed.entries) or (
        others and draft.patch and not _are_alike(site, rows, listed, known)
    ):
        return None
    return rows, draft, listed


def _are_alike(site: Site, rows: Rows, listed: ListPage, known: Sequence[KnownAd]) -> bool:
    """Whether the entries that are not known look like the known ones, in their addresses and their places."""
    for form in (shape, _rough_shape):
        forms = {form(ad.link) for ad in known}
        if len(forms) <= (1 if form is shape else 3):
            if not all(form(entry.link) in forms for entry in listed.entries):
                return False
            break
    is_named = bool(re.search(r"[.#\[][^ ]*$", rows.items))
    in_menus = {in_chrome(row) for row in rows.rows[:200] if isinstance(row, LexborNode) and row.css_first("a[href]")}
    return len(in_menus) < 2 and (is_named or not _strays(rows))


def _rough_shape(url: str) -> str:
    """For a board that puts the town or the firm into its addresses."""
    host, _, segments = shape(url).split("/")
    return f"{'.'.join(host.split('.')[-2:])}/{segments}"


def _examples(site: Site, rows: Rows, known: Sequence[KnownAd]) -> list[Example]:
    """A list that was read with a broken selector has lost that field, which the ads still have."""
    times = Counter(rows.ads.values())
    once = {number: place for number, place in rows.ads.items() if times[place] == 1}
    # Of two rows that seem to be one ad, one may be a promoted copy, or another ad with the same title.
    pairs = [(rows.rows[number], known[place]) for number, place in (once if len(once) > 1 else rows.ads).items()]
    pairs = pairs[::-1][:_EXAMPLES]
    outside: dict[str, list[Any] | None] = {}
    emptied = frozenset(name for name in site.list_fields if not any(name in ad.listed for _, ad in pairs))
    bare = [Example(Scope(rows.document, row, rows.rows, outside), ad.link, {}) for row, ad in pairs]
    broken = [name for name in emptied if not any(read(name, site.list_fields[name], one) for one in bare)]
    examples = []
    unsure = unsure_fields([(ad.read_at, ad.listed) for _, ad in pairs])
    for example, (_, ad), its in zip(bare, pairs, unsure, strict=True):
        values = {name: ad.fields[name] for name in broken if name in ad.fields} | dict(ad.listed) | {LINK: ad.link}
        values |= {name: value for name, value in ((FETCH, ad.fetch_url), (ID, ad.board_id)) if value}
        examples.append(replace(example, known=values, unsure=its | emptied.difference(broken)))
    return examples


def _moved(
    site: Site, document: Document, known: Sequence[KnownAd], shown: dict[int, list[LexborNode]], get: Get
) -> dict[int, KnownAd]:
    """Ads whose titles now lead to other addresses, if the pages there prove to be theirs."""
    moved = {}
    for place, nodes in shown.items():
        link = next((one for one in (nodes[0], *ancestors(nodes[0])) if one.tag == "a"), None)
        url = document.resolve(link.attrs.sget("href")) if link is not None else None
        ad = known[place]
        if url and not (ad.board_id or ad.fetch_url) and address_key(site, url) != address_key(site, ad.link):
            moved[place] = replace(ad, link=url)
    if len(moved) < max(len(shown), 2) or not site.has_detail_pages:
        return {}
    for ad in list(moved.values())[:3]:
        page, text = get(Request(ad.link)), plain(ad.fields.get("description", ""))
        now = plain(Document(page, site.encoding).visible_text) if page.status == 200 else ""
        if not text or text[:80] not in now or text[-80:] not in now:
            raise Unproved(f"the known titles lead to other addresses, and {ad.link} does not hold the known text")
    return moved


def _paging(
    site: Site, start: Request, document: Document, known: Sequence[KnownAd], two: str | None, get: Get, moved: bool
) -> Draft:
    """A list that is cut short would close the ads past the cut, so the pages must account for the known ones."""
    assert site.frontpage
    listed = [ad for ad in known if ad.is_listed]
    first = read_list(site, Cursor(start), document.page)
    old = site.frontpage.next
    for option in _ways_on(site, document, len(first.entries), two):
        patch = {} if option is None else {"frontpage.next": option}
        pages = _walk(patched(site, patch), start, document, get)
        if len(pages) > 1 and (moved or not two or _count(site, listed, pages) > _count(site, listed, [first])):
            said = f"frontpage.next leads to a second page with {len(pages[1].entries)} ads."
            if not pages[-1].next:
                _check_whole(site, listed, pages, 0.5, moved)
            return Draft(patch, [said] * bool(patch))
    _check_whole(site, listed, [first], 0.9 if two else 0.5, moved)
    if first.next and not isinstance(old, Paging):
        raise Unproved("`next` leads to a page with no further ads")
    return Draft()


def _count(site: Site, known: Sequence[KnownAd], pages: Sequence[ListPage]) -> int:
    keys = _keys(site, [entry for page in pages for entry in page.entries])
    return sum(_key(site, ad.board_id, ad.link) in keys for ad in known)


def _check_whole(site: Site, known: Sequence[KnownAd], pages: Sequence[ListPage], share: float, moved: bool) -> None:
    found = sum(len(page.entries) for page in pages) if moved else _count(site, known, pages)
    if found < share * len(known):
        raise Unproved(f"the list would end after {found} of its {len(known)} known ads")


def _walk(site: Site, start: Request, document: Document, get: Get) -> list[ListPage]:
    """The first few pages, for as long as each adds ads."""
    pages = [read_list(site, Cursor(start), document.page)]
    while len(pages) < _PAGES and (cursor := pages[-1].next):
        page = try_list(site, cursor, get).result
        if _keys(site, page.entries) <= _keys(site, [entry for before in pages for entry in before.entries]):
            if not isinstance(site.frontpage and site.frontpage.next, Paging):
                return pages[:1]  # on page 2 the selector leads back, or astray
            return [*pages[:-1], replace(pages[-1], next=None)]
        pages.append(page)
    return pages


def _ways_on(site: Site, document: Document, rows: int, page_two: str | None) -> Iterator[Any]:
    """Values for `next`. None stands for the present one."""
    yield None
    offered: list[Any] = [find_next(document, rows)] if document.is_html else []
    for node in document.html.css("a[href]") if document.is_html and page_two else ():
        if document.resolve(node.attrs.sget("href")) == page_two and not node.text().strip().isdigit():
            offered += [way for way in ways_to(node) if ":nth" not in way and re.search(r"[.#\[]", way)][:3]
    with suppress(FreshcrawlError):
        if document.data is not None and (data := find_data_list(document)):
            offered.append(data.frontpage.get("next"))
    stated = leaves(document.data) if page_two and isinstance(document.data, dict) else ()
    offered += [json_selector(path) for path, text in stated if len(path) < 5 and document.resolve(text) == page_two]
    yield from (option for option in offered[:6] if option and not would_expand(option))
