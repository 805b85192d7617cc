"""freshcrawl suggest"""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.phrases import one_line

if TYPE_CHECKING:
    from crawler.authoring.suggest.definition import Get, Suggestion


def command(
    source: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="A list page, API reply, feed or sitemap.")],
    url: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where the file was saved from.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the definition and its ads as JSON.")] = False,
) -> None:
    """Write a site definition for a board's list page."""
    import yaml

    if re.match(r"\s*\w+://", source):
        if url:
            raise UsageError("--url says where a file was saved from. With a URL, leave it out.")
        found = _from_board(_address(source))
    else:
        found = _from_file(Path(source), url and _address(url))
    ads = list({ad.id or ad.link: (ad.link, ad.fields.get("title")) for ad in found.ads}.values())
    notes = [one_line(note, 2000) for note in dict.fromkeys(found.notes)]
    if as_json:
        listed = [{"url": link, "title": title} for link, title in ads]
        report = {"site": found.site, "ads": listed, "links": found.links, "notes": notes}
        print(json.dumps(report, ensure_ascii=False, indent=2))
        return
    print("".join(f"# {note}\n" for note in notes), end="")
    print(yaml.safe_dump(found.site, allow_unicode=True, sort_keys=False, width=1000), end="")
    examples = "".join(f"\n  {title or link}" for link, title in ads[:3])
    print(f"Ads found: {len(ads)}{examples}", file=sys.stderr)
    print(
        "Save this as regions/REGION/crawl/website.NAME.yaml; then `freshcrawl preview REGION NAME`.", file=sys.stderr
    )


def _address(text: str) -> str:
    from ada_url import URL

    from crawler.authoring.suggest.definition import literal_url

    try:
        parsed = URL(text.strip())
    except ValueError:
        parsed = None
    if parsed is None or parsed.protocol not in ("http:", "https:"):
        raise UsageError(f'"{text}" is not an http:// or https:// address.')
    if parsed.username or parsed.password:
        raise UsageError("The address holds a login, which would be printed. Save the page, and give the file.")
    return literal_url(parsed.href.partition("#")[0])


def _from_board(url: str) -> "Suggestion":
    from crawler.authoring.suggest.definition import for_preset, load, suggest
    from crawler.authoring.suggest.presets import preset_at
    from crawler.fetching.standalone import run_standalone

    if preset := preset_at(url):
        return run_standalone(load(preset), lambda get: for_preset(preset, get))
    site = load({"start": url})

    def work(get: "Get") -> "Suggestion":
        page = get(site.starts[0])
        if page.status != 200:
            raise FreshcrawlError(f"{url} answers with status {page.status}. Save the page, and give the file.")
        return suggest(page, get)

    return run_standalone(site, work)


def _from_file(file: Path, url: str | None) -> "Suggestion":
    from crawler.authoring.suggest.definition import stated_address, suggest
    from crawler.cli.pages import UNKNOWN_ORIGIN, read_page

    if not file.exists() and re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?/|www\.", str(file)):
        raise UsageError(f"There is no file {file}. An address starts with https://")
    page = read_page(file, url)
    if url:
        return suggest(page)
    found = suggest(replace(page, url=stated_address(page) or page.url))
    if "start" in found.site:
        known = not found.site["start"].startswith(UNKNOWN_ORIGIN)
        note = "Check `start`: it is what the page calls itself." if known else "Set `start` to the page's address."
        found.notes.insert(0, note)
    return found
