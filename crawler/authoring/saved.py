"""The pages and results that `preview --save` keeps beside a definition, and the offline test against them."""

import codecs
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crawler.authoring.preview import AdTrial, Preview, map_text, try_ad, try_list
from crawler.config.errors import FreshcrawlError, Problem
from crawler.config.region import Region
from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.document import Document
from crawler.extraction.limits import Unreadable
from crawler.extraction.markup import ADDRESS_FIELDS, safe_html
from crawler.extraction.records import Cursor, Entry, ListPage, Page
from crawler.extraction.sitemaps import gunzip
from crawler.sources.pages import Get

_FORMAT = 1
_RESULTS = "results.json"
# Others, such as Set-Cookie, may hold a login.
_KEPT_HEADERS = ("content-type", "x-robots-tag")


def saved_folder(site: Site) -> Path | None:
    return site.file and site.file.with_suffix(".saved")


def save(site: Site, preview: Preview) -> Path:
    """Replaces the site's saved pages with this preview's."""
    folder = saved_folder(site)
    if folder is None:
        raise FreshcrawlError(f"The site {site.name} has no file to save pages beside.")
    ads = [ad for ad in preview.ads if ad.pages]
    if not any(trial.result.outcome in ("ok", "empty") for trial in preview.lists) and not any(
        ad.result and ad.result.outcome in ("ok", "expired") for ad in ads
    ):
        raise FreshcrawlError("Nothing was saved, because no page could be read. Mend the definition first.")
    try:
        with TemporaryDirectory(dir=folder.parent, prefix=".saving-") as scratch:
            fresh = Path(scratch, "new")
            fresh.mkdir()
            lists = [
                {
                    "request": [trial.request.url, trial.request.method, trial.request.body.decode(errors="replace")],
                    "pages": _write_pages(site, fresh, f"list-{number}", trial.pages),
                    "result": _list_result(trial.result),
                }
                for number, trial in enumerate(preview.lists, 1)
                if trial.pages
            ]
            details = [
                {
                    "url": ad.entry.fetch or ad.entry.link,
                    "listed": dict(ad.entry.fields),
                    "pages": _write_pages(site, fresh, f"ad-{number}", ad.pages),
                    "result": _ad_result(ad),
                }
                for number, ad in enumerate(ads, 1)
            ]
            results = map_text({"format": _FORMAT, "lists": lists, "ads": details}, site.secrets.hide)
            (fresh / _RESULTS).write_text(json.dumps(results, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
            if folder.exists():
                shutil.move(folder, Path(scratch, "old"))
            fresh.rename(folder)
    except OSError as error:
        raise FreshcrawlError(f"Cannot write {folder}: {error.strerror}.") from error
    return folder


def _write_pages(site: Site, folder: Path, stem: str, pages: tuple[Page, ...]) -> list[dict[str, Any]]:
    written = []
    for number, page in enumerate(pages, 1):
        # A secret can be found only in plain bytes.
        try:
            page = gunzip(page)
        except Unreadable:
            page = Page(page.url, b"")
        wide = page.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        body = page.body.decode("utf-16", "replace").encode("utf-8-sig") if wide else page.body
        suffix = "json" if body.lstrip()[:1] in (b"{", b"[") else "xml" if Document(page).is_xml else "html"
        name = f"{stem}.{suffix}" if number == 1 else f"{stem}-{number}.{suffix}"
        (folder / name).write_bytes(site.secrets.hide_bytes(body))
        headers = [list(pair) for pair in page.headers if pair[0].lower() in _KEPT_HEADERS]
        written.append({"file": name, "url": page.url, "status": page.status, "headers": headers})
    return written


def _list_result(result: ListPage) -> dict[str, Any]:
    following = result.next and f"{result.next.request.url} {result.next.request.body.decode(errors='replace')}".strip()
    return _present(
        outcome=result.outcome,
        ads=[_present(link=ad.link, id=ad.id, fetch=ad.fetch) | dict(ad.fields) for ad in result.entries],
        next=following,
        total=result.total,
    )


def _ad_result(ad: AdTrial) -> dict[str, Any]:
    return {"outcome": ad.result.outcome, "fields": dict(ad.result.fields)} if ad.result else {}


def _present(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def check_saved(region: Region, site: Site) -> list[Problem]:
    """Where the definition no longer gives what was saved. A field that was added since is no fault."""
    folder = saved_folder(site)
    if site.file is None or folder is None or not folder.is_dir():
        return []
    again = f"`freshcrawl preview {region.code} {site.name} --save`"
    try:
        saved = map_text(json.loads((folder / _RESULTS).read_bytes()), site.secrets.reveal)
        if saved["format"] != _FORMAT:
            raise ValueError("they are from a later release")
        faults = list(_faults(site, folder, saved))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{Path(error.filename or '').name}: {error.strerror}" if isinstance(error, OSError) else error
        line = getattr(error, "lineno", 1)
        return [Problem(folder / _RESULTS, line, f"the saved pages cannot be read ({cause}). Run {again}.")]
    return [
        Problem(site.file, _line(site.file, keys), site.secrets.hide(f"{fault}. Mend the definition, or run {again}."))
        for keys, fault in faults
    ]


def _faults(site: Site, folder: Path, saved: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    for item in saved["lists"] if site.frontpage else ():
        url, method, body = item["request"]
        cursor = Cursor(Request(url, method, body=body.encode()))
        now = try_list(site, cursor, _replay(site, folder, item["pages"])).result
        for key, fault in _differences(item["result"], _list_result(now), now.problem).items():
            yield ("frontpage", key), f"on {folder.name}/{item['pages'][0]['file']}, {fault}"
    for item in saved["ads"]:
        ad = try_ad(site, Entry(item["url"], item["listed"]), _replay(site, folder, item["pages"]))
        for key, fault in _differences(
            item["result"], _ad_result(ad), ad.result.problem if ad.result else None
        ).items():
            yield ("linkpage", key), f"on {folder.name}/{item['pages'][0]['file']}, {fault}"


def _replay(site: Site, folder: Path, saved: list[dict[str, Any]]) -> Get:
    """Answers with the saved pages in their order, so the test holds when the start URL moves."""
    pages = [
        Page(
            page["url"],
            site.secrets.reveal_bytes((folder / Path(page["file"]).name).read_bytes()),
            page["status"],
            tuple((name, value) for name, value in page["headers"]),
        )
        for page in saved
    ]

    def get(request: Request) -> Page:
        if not pages:
            raise FreshcrawlError(f"{request.url} was not saved")
        return pages.pop(0)

    return get


def _differences(then: dict[str, Any], now: dict[str, Any], problem: str | None) -> dict[str, str]:
    """The first difference for each key."""
    if then["outcome"] != now["outcome"]:
        lost = next((name for name in then.get("fields", ()) if name not in now.get("fields", ())), "items")
        return {lost: f"the page was {then['outcome']} and is now {now['outcome']}{f': {problem}' if problem else ''}"}
    if len(then.get("ads", ())) != len(now.get("ads", ())):
        return {"items": f"the list gave {len(then['ads'])} ads and now gives {len(now['ads'])}"}
    pairs = [
        (then.get("fields", {}), now.get("fields", {})),
        *zip(then.get("ads", ()), now.get("ads", ()), strict=True),
    ]
    pairs.append(({key: then[key] for key in ("next", "total") if key in then}, now))
    found: dict[str, str] = {}
    for old, new in pairs:
        for name, value in old.items():
            if new.get(name) != value and not (name in new and _was_extra(name, value)):
                found.setdefault(name, f"{name} was {_short(value)} and is now {_short(new.get(name))}")
    return found


def _was_extra(name: str, value: Any) -> bool:
    """Saved when the name was an extra field's, and so not yet made absolute or safe."""
    if name == "description_html":
        return "<" not in value or safe_html(value, "") != value
    return name in ADDRESS_FIELDS and not value.startswith(("http://", "https://"))


def _short(value: object) -> str:
    text = " ".join(str(value).split())
    return "empty" if value is None else f'"{text[:100]}{"..." if len(text) > 100 else ""}"'


def _line(file: Path, keys: tuple[str, ...]) -> int:
    """The line of the last of these nested keys that the definition has."""
    from crawler.config.yamlfile import read_yaml

    section = read_yaml(file).value
    node = section.get(keys[0]) if isinstance(section, dict) else None
    if node is None:
        return 1
    inner = node.value if isinstance(node.value, dict) else {}
    fields = inner["fields"].value if "fields" in inner else None
    return int(((fields if isinstance(fields, dict) else {}).get(keys[1]) or inner.get(keys[1]) or node).key_line)
