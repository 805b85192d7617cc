"""Says why a site's closed ads can stay in search for longer than the target, and what to change."""

from collections.abc import Iterator

from crawler.config.phrases import counted, span
from crawler.config.site import Site
from crawler.storage.freshness import Closing

COUNTED_UP_TO = 1000

_CUTS = {
    "feed": "{url} is a feed, which shows only its latest ads",
    "script": "The next page of {url} needs a script, so its later pages are missed. Page it another way",
    "unproven": "The last page of {url} has no rows and does not say that it is empty. Add an `empty` selector",
    "total": "{url} ends short of its `total`, so ads may be missed. Split the search into several start URLs",
    "capped": "{url} gives fewer ads than the board holds, and `split` finds no facet that reaches all the others. "
    "Divide the search into several start URLs",
    "stopped": "{url} closes itself before its end, by CloseSpider or a CLOSESPIDER_ setting, so ads may be missed",
    "depth": "{url} goes on past `depth`, so its later pages are missed. Raise `depth`, or split the search",
}
_MISSES_ADS = ("depth", "script", "capped", "stopped")


def closing_troubles(row: Closing, site: Site | None, target_s: float, *, stalled: bool) -> Iterator[tuple[str, str]]:
    """Kinds and messages. `stalled` means that another finding already says why no sweep ends."""
    too_long = row.closing_s > target_s
    stay = f"Closed ads can stay {'' if row.closing_s == float('inf') else 'for '}{span(row.closing_s)}"
    if row.held:
        yield (
            "held",
            f"{counted(row.held, 'ad', COUNTED_UP_TO)} vanished from its list together, and are held for a day. "
            f"If they really are gone, run `freshcrawl release {row.region} {row.site}`",
        )
    if row.cut in _CUTS and (too_long or row.cut in _MISSES_ADS):
        why = _CUTS[row.cut].format(url=row.cut_url)
        way = "Shorten `recheck`" if row.has_pages else "Read their pages with `linkpage`, or set a short `max_age`"
        yield "depth" if row.cut == "depth" else "closing", f"{why}. {stay}. {way}" if too_long else why
    elif too_long and row.lingering:
        ads = counted(row.lingering, "ad", COUNTED_UP_TO)
        way = "a shorter `unlisted`" if site and site.unlisted is not None else "`unlisted: 3d`"
        yield "closing", f"{stay}: {ads} left its list, but not its pages. Add an `expired` selector, or set {way}"
    elif too_long and not row.held and not stalled:
        way = f"Shorten `sweep`, or see `freshcrawl plan {row.region}`"
        yield "closing", f"{stay}, which is the time from one sweep to the end of the next. {way}"
    if names := [name for name in row.learned_params if not (site and site.urls.strips(name))]:
        line = f"strip_params: [{', '.join(names)}]"
        yield "params", f"Its links change at each visit in ways that lead to the same ads. Add `{line}`"
