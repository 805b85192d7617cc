import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.clock import iso
from crawler.config.home import Home
from crawler.config.phrases import printable

if TYPE_CHECKING:
    from crawler.ops.why.story import Story


def command(
    url: Annotated[str, typer.Argument(help="Any spelling of an ad's, a page's or a list's URL.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the stories as JSON.")] = False,
) -> None:
    """Tell an ad's story, or exactly why a URL is not searchable."""
    from crawler.ops.why.lookup import explain

    stories = explain(Home.from_environment(), url)
    if as_json:
        print(json.dumps({"stories": [story.as_json() for story in stories]}, ensure_ascii=False))
    else:
        print("\n\n".join("\n".join(map(printable, _lines(story))) for story in stories))


def _lines(story: "Story") -> Iterator[str]:
    yield story.url
    if story.region:
        yield f"  Region {story.region}" + (f", site {story.site}" if story.site else "")
    if story.title:
        yield f"  {story.title}"
    yield f"  {story.summary}"
    yield from (f"  {note}" for note in story.notes)
    rows = [(event.at, event.what, event.detail or "") for event in story.events]
    rows += [(story.next_fetch, "next fetch", "")] if story.next_fetch else []
    for at, what, detail in rows:
        yield f"    {iso(at)}  {what:<11} {detail}".rstrip()
