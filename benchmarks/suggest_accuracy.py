"""How well `suggest` finds the ads on saved pages of real boards.

    python -m benchmarks.suggest_accuracy [--show]

The right links of a page are those that its definition in tests/data/real_sites gives. A list passes when at least 90%
of them are found and under 10% of what is found is something else.
"""

import sys
from dataclasses import dataclass

from crawler.authoring.suggest.definition import suggest
from crawler.config.errors import FreshcrawlError
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor
from tests.support.real_pages import RealPage, real_pages


@dataclass(frozen=True)
class Score:
    file: str
    found: float = 0.0
    other: float = 0.0
    titles: float = 0.0
    definition: object = None

    @property
    def passed(self) -> bool:
        return self.found >= 0.9 and self.other < 0.1


def score(saved: RealPage) -> Score:
    site = saved.load_site()
    right = {ad.link: ad.fields["title"] for ad in read_list(site, Cursor(site.starts[0]), saved.page()).entries}
    try:
        suggestion = suggest(saved.page())
    except FreshcrawlError as error:
        return Score(saved.file, definition=error)
    ads = {ad.link: ad.fields.get("title") for ad in suggestion.ads}
    hits = ads.keys() & right.keys()
    titles = sum(ads[link] == right[link] for link in hits)
    return Score(
        saved.file, len(hits) / len(right), 1 - len(hits) / (len(ads) or 1), titles / len(right), suggestion.site
    )


def html_lists() -> list[RealPage]:
    return [saved for saved in real_pages() if saved.kind == "list" and saved.ads]


def main() -> None:
    scores = [score(saved) for saved in html_lists()]
    if not scores:
        sys.exit("The saved pages are absent.")
    print(f"{'page':36} {'found':>6} {'other':>6} {'titles':>6}")
    for one in scores:
        print(f"{one.file:36} {one.found:6.0%} {one.other:6.0%} {one.titles:6.0%}  {'' if one.passed else 'missed'}")
        if "--show" in sys.argv:
            print(f"    {one.definition}")
    print(f"{sum(one.passed for one in scores)} of {len(scores)} lists pass")


if __name__ == "__main__":
    main()
