"""Groups the sites' findings by cause and by hiring system, and says what to do about each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from crawler.ops.health.findings import Finding
from crawler.ops.health.report import RegionReport, SiteReport

NO_SYSTEM = "own definition"
SEVERITY = ("breached", "at_risk", "ok", "disabled")


class Advice(NamedTuple):
    title: str
    todo: str
    then: Literal["cycle", "replay", "crawl"] | None = "cycle"
    """What Airflow can be asked for once that is done."""


_MEND = "Open the stored page, mend the selector, and try it with `freshcrawl preview`."
_HOSTS = "Add the `hosts` line that the message gives."
_PLAN = "Run `freshcrawl plan`, and change the settings that it names."
_SETTING = "Change the setting that the message names."
_ADVICE = {
    "stalled": Advice("Cycles do not run", "Unpause the region's DAG, or clear the task that hangs."),
    "step": Advice("A step fails", "Mend what the error names. The next cycle finishes the work."),
    "region": Advice("The region cannot run", "Mend what the message names, and run `freshcrawl check`.", None),
    "file": Advice("A file is broken or missing", "Mend the file, and run `freshcrawl check`."),
    "table": Advice("A code table is broken", "Mend the table, and run `freshcrawl check`.", "replay"),
    "broken": Advice("The list yields no items", _MEND),
    "blocked": Advice("The list is blocked", "Raise `delay`, renew any credential, or ask the site for access."),
    "http": Advice("The list answers with an error", "An outage is tried again by itself. For a 404, correct `start`."),
    "network": Advice("The site cannot be reached", "An outage is tried again by itself. Check the host in `start`."),
    "paused": Advice("The host is being left alone", "Wait until the time shown. Raise `delay` if it recurs.", None),
    "robots": Advice("robots.txt bars the list", "Use another start URL, or set `enabled: false`."),
    "origin": Advice("Pages lie on another host", _HOSTS),
    "hosts": Advice("Rendering is incomplete", _HOSTS),
    "refused": Advice("The list is refused", _SETTING),
    "session": Advice("The site cannot be entered", "Check the credentials and the steps of `session`."),
    "middleware": Advice("A middleware fails", "Mend the error that the message names."),
    "spider": Advice("The spider fails", "Mend the spider, and try it with `freshcrawl preview`."),
    "run": Advice("The spider's run has gaps", "Mend the spider, and try it with `freshcrawl preview`."),
    "set_aside": Advice("New ads cannot be read", _MEND, "replay"),
    "fill_rate": Advice("A field has gone missing", _MEND, "replay"),
    "replay": Advice("A replay is needed", "Replay the site, which reads its stored pages again.", "replay"),
    "repair": Advice(
        "A repair is not in the file yet", "Read its diff, and run `freshcrawl repair` with `--apply`.", None
    ),
    "errors": Advice("Detail pages fail", "Open the stored page. If the site refuses them, raise `delay`."),
    "waiting": Advice("New ads wait", _PLAN),
    "behind": Advice("Scans are behind", _PLAN),
    "unsorted": Advice("The list is not in date order", "Sort `start` by date, or shorten `sweep`.", None),
    "held": Advice("Removals are held", "Open a few of the ads. If they are gone, run `freshcrawl release`."),
    "closing": Advice("Closed ads stay too long", _SETTING, None),
    "elsewhere": Advice("Ads of other countries", "Set `elsewhere: drop`."),
    "no_country": Advice("Ads with no known country", "Add a `location` field or an alias.", "replay"),
    "params": Advice("Links change at each visit", "Add the `strip_params` line.", None),
    "depth": Advice("The list goes on past its depth", "Raise `depth`, or split the search.", "crawl"),
    "total": Advice("Sweeps are incomplete", "Split the search into several start URLs."),
    "rows": Advice("Rows of the list are missed", _MEND),
}


def advice(kind: str) -> Advice:
    return _ADVICE.get(kind) or Advice(kind.replace("_", " ").capitalize(), "Mend what the message names.")


@dataclass(frozen=True)
class Case:
    region: RegionReport
    site: SiteReport
    findings: list[Finding]


@dataclass(frozen=True)
class Group:
    key: str
    cases: list[Case]
    """Most ads first."""

    @property
    def ads(self) -> int:
        return sum(case.site.live_ads for case in self.cases)

    @property
    def state(self) -> str:
        return min((case.site.state for case in self.cases), key=SEVERITY.index)

    @property
    def regions(self) -> list[str]:
        return list(dict.fromkeys(case.region.code for case in self.cases))


def own_findings(region: RegionReport, site: SiteReport) -> list[Finding]:
    return [found for found in site.findings if found not in region.findings]


def by_cause(regions: Iterable[RegionReport]) -> list[Group]:
    cases = defaultdict(list)
    for region in regions:
        for site in region.sites:
            own = own_findings(region, site)
            for kind in dict.fromkeys(found.kind for found in own):
                cases[kind].append(Case(region, site, [found for found in own if found.kind == kind]))
    return _worst_first(cases)


def by_system(groups: Iterable[Group], systems: Mapping[int, str]) -> list[Group]:
    """A site with several causes counts once."""
    cases = defaultdict(list)
    for case in {case.site.id: case for group in groups for case in group.cases}.values():
        cases[systems.get(case.site.id, NO_SYSTEM)].append(case)
    return _worst_first(cases)


def _worst_first(cases: Mapping[str, list[Case]]) -> list[Group]:
    groups = [Group(key, sorted(its, key=lambda case: -case.site.live_ads)) for key, its in cases.items()]
    return sorted(groups, key=lambda group: (-group.ads, SEVERITY.index(group.state), group.key))
