"""Can a region's target be met at all? Sets the requests that each host needs against those that its pace allows."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from math import ceil, floor, inf

from crawler.config import clock
from crawler.config.crowds import FEW
from crawler.config.phrases import span
from crawler.config.region import Region
from crawler.config.site import Site
from crawler.config.urls import host_of
from crawler.lifecycle.absence import SECOND_LOOK
from crawler.ops.health.closing import closing_troubles
from crawler.ops.health.definitions import Definitions
from crawler.scans.pace import longest_wait
from crawler.sources.source import KNOWN_PAGES
from crawler.storage import freshness, plan
from crawler.storage.db import Database
from crawler.storage.freshness import Closing
from crawler.storage.plan import Observed

DAY_S = 86400.0
ADS_PER_PAGE = 20.0
"""Until a sweep has shown the real number."""
RESPONSE_S = 0.2
"""What bounds a host that has no delay."""
OVERHEAD_S = 15.0
"""The time of a cycle that is not spent on the network."""

_HISTORY = timedelta(days=7)
_SHARES = {"scans": "budget", "new ads": "budget", "sweeps": "background", "rechecks": "background"}
"""Each kind of work has its own turn in every cycle, as long as the setting named."""
_Needs = Mapping[str, Mapping[str, float]]
"""Requests a day, by kind of work and site."""


@dataclass(frozen=True)
class Size:
    ads: float
    new_per_day: float
    per_page: float = ADS_PER_PAGE
    unsorted: bool = False
    detail_host: str | None = None
    closing: Closing | None = None
    scan_wait: timedelta | None = None


@dataclass(frozen=True)
class Load:
    """Requests a day, of one kind at one host."""

    work: str
    needed: int
    allowed: int
    advice: str | None


@dataclass(frozen=True)
class HostPlan:
    host: str
    sites: tuple[str, ...]
    delay_s: float
    slowdown: float
    """How many times the scans that its sites ask for exceed those that it allows, or 1."""
    scan_s: float | None
    """The longest time between two scans of a site that this leads to."""
    loads: tuple[Load, ...]


@dataclass(frozen=True)
class Plan:
    region: str
    target_s: float
    cycle_s: float
    worst_lag_s: float
    closing_s: float | None
    """The longest that a closed ad can stay in search. None with no board."""
    hosts: tuple[HostPlan, ...]
    problems: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


def observed_sizes(db: Database, definitions: Definitions) -> dict[tuple[str, str], Size]:
    """By region and site, for the sites that have any ads."""
    now, sizes = clock.now(), {}
    closing = freshness.closing(db, now)
    for row in plan.sites(db, now - _HISTORY):
        site = definitions[row.region].sites.get(row.name) if row.region in definitions else None
        if site and (ads := max(row.live or 0, row.stated or 0)):
            # A few arrivals in a site's first minutes are no rate.
            watched = min(max(now - row.first_seen, timedelta(hours=1)), _HISTORY)
            rate = row.arrived * DAY_S / watched.total_seconds()
            sizes[row.region, row.name] = Size(
                ads, rate, _per_page(row), bool(row.unsorted), row.detail_host, closing.get(row.id), row.scan_wait
            )
    return sizes


def _per_page(row: Observed) -> float:
    return max(row.live / row.pages, 1.0) if row.pages and row.live else ADS_PER_PAGE


def _even_wait(sites: list[tuple[float, float]], allowed: float) -> float:
    """Each site is its requests a day and its wait. Returns the least wait which, if all kept it, the host allows."""

    def fits(wait_s: int) -> bool:
        return sum(needed * min(own_s / wait_s, 1) for needed, own_s in sites) <= allowed

    return bisect_left(range(1, 10**9), True, key=fits) + 1


def _setting(seconds: float) -> str:
    """The next value up that one would write in a file."""
    if seconds < 1:
        return f"{ceil(seconds * 1000)}ms"
    for unit, size in (("d", DAY_S), ("h", 3600), ("m", 60)):
        if seconds >= 2 * size:
            return f"{ceil(seconds / size)}{unit}"
    return f"{ceil(seconds)}s"


class Planner:
    def __init__(
        self, definitions: Definitions, sizes: Mapping[tuple[str, str], Size], crawl_delays: Mapping[str, float]
    ) -> None:
        self._definitions = definitions
        self._sizes = sizes
        self._crawl_delays = crawl_delays
        self._delays: defaultdict[str, float] = defaultdict(float)
        """Between two requests. The slowest pace that any region's site sets holds for all."""
        for region in definitions.values():
            for site, size in self._sites(region):
                for host in {*_list_hosts(site), _detail_host(site, size)}:
                    own = max(site.delay.total_seconds(), RESPONSE_S / site.connections)
                    self._delays[host] = max(self._delays[host], own, crawl_delays.get(host, 0))

    def _sites(self, region: Region) -> Iterator[tuple[Site, Size]]:
        for site in region.sites.values():
            if site.enabled and site.starts:
                yield site, self._sizes.get((region.code, site.name), Size(0, 0))

    def _needs(self, region: Region, period_s: float) -> dict[str, dict[str, dict[str, float]]]:
        """Requests a day, by host, kind of work and site, if a cycle begins every `period_s`."""
        needs: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: {work: {} for work in _SHARES})
        for site, size in self._sites(region):
            head, lists = _head_pages(site, size), len(site.starts)
            for host, count in _list_hosts(site).items():
                scans = head * DAY_S / _scan_s(region, site, size, period_s) + size.new_per_day / size.per_page
                sweeps = _sweep_pages(site, size) * DAY_S / max(site.sweep.total_seconds(), period_s)
                needs[host]["scans"][site.name] = scans * count / lists
                needs[host]["sweeps"][site.name] = sweeps * count / lists
            if site.has_detail_pages:
                detail = needs[_detail_host(site, size)]
                detail["new ads"][site.name] = size.new_per_day
                detail["rechecks"][site.name] = size.ads * DAY_S / max(site.recheck.total_seconds(), period_s)
        return needs

    def _timing(self, region: Region) -> tuple[float, float]:
        """How long a cycle takes, and how often one begins. Each depends on the other, so this repeats until stable."""
        period_s = cycle_s = max(region.every.total_seconds(), OVERHEAD_S)
        for _ in range(30):
            needs, cycle_s = self._needs(region, period_s), OVERHEAD_S
            for work, setting in _SHARES.items():
                daily_s = max(
                    (sum(kinds[work].values()) * self._delays[host] for host, kinds in needs.items()), default=0
                )
                cycle_s += min(daily_s * period_s / DAY_S, getattr(region, setting).total_seconds())
            before_s, period_s = period_s, max(region.every.total_seconds(), cycle_s)
            if abs(period_s - before_s) < 0.01:
                break
        return cycle_s, period_s

    def plan(self, region: Region) -> Plan:
        cycle_s, period_s = self._timing(region)
        totals: defaultdict[str, float] = defaultdict(float)
        for other in self._definitions.values():
            for host, kinds in self._needs(other, self._timing(other)[1]).items():
                totals[host] += sum(sum(by_site.values()) for by_site in kinds.values())
        hosts = tuple(
            self._host(region, host, kinds, totals[host], cycle_s, period_s)
            for host, kinds in sorted(self._needs(region, period_s).items())
        )
        problems = [f"{host.host}: {load.advice}" for host in hosts for load in host.loads if load.advice]
        target_s = region.freshness.total_seconds()
        worst_s = max([period_s, *(host.scan_s or 0 for host in hosts)]) + cycle_s
        if period_s + cycle_s > target_s:
            problems.append(_too_slow(region, cycle_s, period_s))
        notes = [
            f"{host.host} is asked for {host.slowdown:.1f} times the scans that its pace allows, so all its sites slow "
            f"down evenly, to one scan every {span(host.scan_s)}."
            for host in hosts
            if host.slowdown > 1 and host.scan_s
        ]
        if empty := [site.name for site, _ in self._sites(region) if (region.code, site.name) not in self._sizes]:
            which = [f"{name} has" for name in empty] if len(empty) <= FEW else [f"Each of {len(empty):,} sites has"]
            notes += [f"{one} no ads yet, so only its scans count. Try --ads and --new-per-day." for one in which]
        closing = []
        for site, size in self._sites(region):
            scan_s = _scan_s(region, site, size, period_s)
            problems += _too_shallow(site, size, scan_s)
            if not site.is_link_crawl and scan_s > period_s and scan_s + cycle_s > target_s:
                problems.append(f"{site.name} is scanned every {span(scan_s)}, which misses the target. Lower `scan`.")
            if not site.is_link_crawl:
                closing.append(its := self._closing(region, site, size, period_s))
                notes += [f"{site.name}: {text}." for _, text in closing_troubles(its, site, target_s, stalled=False)]
            if not site.is_link_crawl and size.unsorted:
                lag_s = self._lag_by_sweeps(region, site, size, period_s) + cycle_s
                worst_s = max(worst_s, lag_s)
                if lag_s * 3 >= target_s * 2:
                    sooner = _setting(min(target_s / 3, site.sweep.total_seconds() / 2))
                    message = (
                        f"{site.name} is not in date order, so an ad may wait {span(lag_s)} for a sweep. "
                        f"Set `sweep` to {sooner}, raise `background`, or sort the list."
                    )
                    (problems if lag_s > target_s else notes).append(message)
        closing_s = max((one.closing_s for one in closing), default=None)
        return Plan(region.code, target_s, cycle_s, worst_s, closing_s, hosts, tuple(problems), tuple(notes))

    def _host(
        self, region: Region, host: str, kinds: _Needs, total: float, cycle_s: float, period_s: float
    ) -> HostPlan:
        loads = [*self._loads(region, host, kinds, period_s)]
        scans, slowdown, scan_s = loads[0], 1.0, None
        if scans.work == "scans":
            sizes = ((region.sites[name], self._sizes.get((region.code, name), Size(0, 0))) for name in kinds["scans"])
            waits = [_scan_s(region, site, size, period_s) for site, size in sizes]
            scan_s = max(waits)
            if 0 < scans.allowed < scans.needed:
                slowdown = round(scans.needed / scans.allowed, 2)
                scan_s = max(scan_s, _even_wait(list(zip(kinds["scans"].values(), waits, strict=True)), scans.allowed))
                if len(waits) > 1 and scan_s + cycle_s <= region.freshness.total_seconds():
                    loads[0], total = replace(scans, advice=None), total - scans.needed + scans.allowed
        names = tuple(sorted({name for by_site in kinds.values() for name in by_site}))
        return HostPlan(host, names, self._delays[host], slowdown, scan_s, (*loads, self._total(host, total)))

    def _closing(self, region: Region, site: Site, size: Size, period_s: float) -> Closing:
        """What the crawl has seen of the site's lists and pages, under the settings and sizes of this plan."""
        seen = size.closing or Closing(region.code, site.name, 0, 0, 0, None, None, 0, 0, site.has_detail_pages, [])
        if size.ads / size.per_page > site.depth * len(site.starts) and not seen.cut:
            seen = replace(seen, cut="depth", cut_url=site.secrets.hide(site.starts[0].url))
        by_sweeps_s = self._lag_by_sweeps(region, site, size, period_s) + period_s
        if site.has_detail_pages:
            otherwise_s = site.recheck.total_seconds() + period_s
        else:
            by_sweeps_s += SECOND_LOOK.total_seconds() + period_s
            otherwise_s = _seconds(site.max_age) + site.sweep.total_seconds() + period_s
        if seen.lingering:
            closing_s = by_sweeps_s + _seconds(site.unlisted) + site.sweep.total_seconds()
        else:
            closing_s = otherwise_s if seen.cut else min(by_sweeps_s, otherwise_s)
        return replace(seen, closing_s=closing_s, has_pages=site.has_detail_pages, held=0, learned_params=[])

    def _lag_by_sweeps(self, region: Region, site: Site, size: Size, period_s: float) -> float:
        """From the start of one sweep to the end of the next."""
        busy_s = _sweep_pages(site, size) * max(self._delays[host] for host in _list_hosts(site))
        lasts_s = floor(busy_s / max(region.background.total_seconds(), 1)) * period_s
        return max(ceil(site.sweep.total_seconds() / period_s) * period_s, lasts_s + period_s) + lasts_s

    def _loads(self, region: Region, host: str, kinds: _Needs, period_s: float) -> Iterator[Load]:
        delay_s = self._delays[host]
        for work, setting in _SHARES.items():
            share_s = getattr(region, setting).total_seconds()
            needed, allowed = round(sum(kinds[work].values())), round(DAY_S / period_s * share_s / delay_s)
            advice = None
            if needed > allowed:
                ratio = needed / allowed if allowed else inf
                ways = list(_less_often(work, (region.sites[name] for name in kinds[work]), ratio, period_s))
                # A longer turn makes a longer cycle, so it helps only while the host has time to spare.
                if (turn_s := needed * delay_s * period_s / DAY_S) < 0.8 * period_s:
                    ways.append(f"raise `{setting}` to {_setting(turn_s)}")
                if work == "scans":
                    ways.append("use fewer start URLs" if len(kinds[work]) == 1 else "set `scan: auto`")
                ways += self._faster(host, ratio)
                advice = f"{work} need {needed:,} requests a day, and get {allowed:,}. {_either(ways)}"
            if kinds[work]:
                yield Load(work, needed, allowed, advice)

    def _total(self, host: str, needed: float) -> Load:
        allowed, advice = round(DAY_S / self._delays[host]), None
        if round(needed) > allowed:
            ways = ["raise `recheck` and `sweep`", *self._faster(host, needed / allowed if allowed else inf)]
            advice = f"all regions need {needed:,.0f} requests a day, and its pace allows {allowed:,}. {_either(ways)}"
        return Load("all regions", round(needed), allowed, advice)

    def _faster(self, host: str, ratio: float) -> Iterator[str]:
        wanted_s, asked_s = self._delays[host] / ratio, self._crawl_delays.get(host, 0)
        if wanted_s < asked_s:
            yield f"ask the site to lower its Crawl-delay of {span(asked_s)}"
        elif wanted_s >= 0.001:
            connections = f" with {ceil(RESPONSE_S / wanted_s)} `connections`" if wanted_s < RESPONSE_S / 2 else ""
            yield f"lower `delay` to {floor(wanted_s * 1000)}ms{connections} if the site permits"


def _scan_s(region: Region, site: Site, size: Size, period_s: float) -> float:
    """How often the site asks to be scanned. A sweep begins with a scan too."""
    wait = (size.scan_wait or longest_wait(region)) if site.scan is None else site.scan
    return max(min(wait, site.sweep).total_seconds(), period_s)


def _seconds(limit: timedelta | None) -> float:
    return inf if limit is None else limit.total_seconds()


def _list_hosts(site: Site) -> dict[str, int]:
    hosts = [] if site.is_link_crawl else [host_of(start.url) or start.url for start in site.starts]
    return {host: hosts.count(host) for host in set(hosts)}


def _detail_host(site: Site, size: Size) -> str:
    return size.detail_host or host_of(site.starts[0].url) or site.starts[0].url


def _head_pages(site: Site, size: Size) -> int:
    """What a quick scan reads when nothing is new."""
    lists = len(site.starts)
    pages = max(ceil(size.ads / size.per_page), lists) if size.ads else inf
    return int(min(KNOWN_PAGES * lists, site.depth * lists, pages))


def _sweep_pages(site: Site, size: Size) -> int:
    return max(min(ceil(size.ads / size.per_page), site.depth * len(site.starts)) - _head_pages(site, size), 0)


def _less_often(work: str, sites: Iterable[Site], ratio: float, period_s: float) -> Iterator[str]:
    if (setting := {"sweeps": "sweep", "rechecks": "recheck"}.get(work)) and ratio < inf:
        longest_s = max(period_s, *(getattr(site, setting).total_seconds() for site in sites))
        yield f"raise `{setting}` to {_setting(longest_s * ratio)}"


def _either(ways: list[str]) -> str:
    sentence = ", or ".join(ways) or "raise `budget` and `background`"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _too_slow(region: Region, cycle_s: float, period_s: float) -> str:
    room_s = region.freshness.total_seconds() - cycle_s
    way = f"Lower `every` to {_setting(room_s / 2)}" if room_s > cycle_s else "Lower `budget` and `background`"
    return (
        f"A cycle begins every {span(period_s)} and takes {span(cycle_s)}, which together exceed the target. "
        f"{way}, or raise `freshness` to {_setting(1.5 * (period_s + cycle_s))}."
    )


def _too_shallow(site: Site, size: Size, period_s: float) -> Iterator[str]:
    pages = size.new_per_day * period_s / DAY_S / size.per_page / len(site.starts)
    if not site.is_link_crawl and pages > site.depth:
        yield (
            f"{site.name}: the new ads of one cycle fill {ceil(pages):,} pages, and `depth` is {site.depth}. "
            f"Raise `depth` to {ceil(pages) + KNOWN_PAGES}, or lower `every`."
        )
