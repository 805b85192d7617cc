"""Tells each channel, once, that a site is at risk, breached or recovered."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from urllib.parse import quote

from crawler.config import clock
from crawler.config.home import Home
from crawler.config.phrases import one_line, span
from crawler.ops.channels import NotDelivered, Send, Unconfirmed, channels
from crawler.ops.health.definitions import read_files, record
from crawler.ops.health.report import RegionReport, Report, SiteReport, measure
from crawler.stack.state import State
from crawler.storage import alerts, locks
from crawler.storage.alerts import Alert, Told
from crawler.storage.db import Database
from crawler.storage.migrations import open_database

MOST_APART = 5
"""When more sites of a region change state at once, one digest names them all."""
DIGEST_EVERY = timedelta(minutes=15)
"""While many sites are in trouble, news of a few more waits so long after the last alert."""

_SEVERITY = {"ok": 0, "at_risk": 1, "breached": 2}
_HEADLINES = {"at_risk": "At risk", "breached": "Breached", "recovered": "Recovered"}

_KEPT = timedelta(days=30)
RETRIED_FOR = timedelta(hours=24)


def check(home: Home, db: Database, *, leave: Collection[str] = ()) -> list[str]:
    """Raises the alerts that are due and delivers them, but not to the channels in `leave`. Returns the failures."""
    senders = channels(home)
    with locks.holding(db, locks.ALERTS):
        alerts.beat(db, clock.now(), clock.now() - _KEPT)
        record(db, files := read_files(home, db))
        report = measure(db, files.regions)
        for channel in senders:
            _record(db, channel, report)
    failures = (_deliver(home, db, channel, send) for channel, send in senders.items() if channel not in leave)
    return [failure for failure in failures if failure]


def deliver_to_notifier(home: Home) -> str | None:
    """For an Airflow task, the only process in which a notifier finds Airflow's connections. Returns the failure."""
    if send := channels(home).get("notifier"):
        with open_database(home.db_url, "freshcrawl notifier") as db:
            return _deliver(home, db, "notifier", send)
    return None


def _record(db: Database, channel: str, report: Report) -> None:
    with db.transaction() as tx:
        before = alerts.told(tx, channel)
        after: Told = {}
        recent = alerts.regions_since(tx, channel, report.at - DIGEST_EVERY)
        for region in report.regions:
            for alert in _changes(region, before, after, is_recent=region.code in recent):
                alerts.add(tx, channel, alert, report.at)
        if after != before:
            alerts.tell(tx, channel, after)


def _news(key: tuple[str, str], state: str, before: Told, after: Told) -> str | None:
    """A breached site that gets better is news only once it is ok. One that was disabled is forgotten."""
    told = before.get(key, "ok")
    if state in ("ok", "disabled"):
        return "recovered" if state == "ok" and told != "ok" else None
    after[key] = max(state, told, key=_SEVERITY.__getitem__)
    return state if after[key] != told else None


def _state(site: SiteReport) -> str:
    """A broken list does not mend with time, so its alert does not wait for the staleness to grow."""
    is_broken = any(found.kind == "broken" for found in site.findings)
    return "at_risk" if is_broken and site.state == "ok" else site.state


def _changes(region: RegionReport, before: Told, after: Told, *, is_recent: bool) -> Iterator[Alert]:
    fault = region.findings[0].message if region.findings and region.findings[0].kind == "region" else None
    if news := _news((region.code, ""), "breached" if fault else "ok", before, after):
        yield Alert(region.code, [], news, fault, f"{_HEADLINES[news]}: {region.code}. {fault or 'It can run again.'}")
    mine: Told = {}
    alike = defaultdict(list)
    for site in region.sites:
        if news := _news((region.code, site.name), _state(site), before, mine):
            alike[news].append(site)
    known = {key: state for key, state in before.items() if key[0] == region.code and key[1]}
    if is_recent and len(known) > MOST_APART and 2 * sum(map(len, alike.values())) <= len(known):
        after |= known
        return
    after |= mine
    for state, sites in alike.items():
        if len(sites) > MOST_APART:
            yield _digest(region.code, sites, state)
        else:
            yield from (_of_site(region.code, site, state) for site in sites)


def _digest(region: str, sites: list[SiteReport], state: str) -> Alert:
    """It gives one example of each of the commonest kinds of cause."""
    by_kind = defaultdict(list)
    for site in sorted(sites, key=lambda site: -site.live_ads) if state != "recovered" else ():
        by_kind[site.findings[0].kind].append(site)
    causes = []
    for its in sorted(by_kind.values(), key=len, reverse=True)[:MOST_APART]:
        message = its[0].findings[0].message
        is_all = len(its) == len(sites) and all(site.findings[0].message == message for site in its)
        causes.append(message if is_all else f"{len(its):,} like {its[0].name}: {one_line(message, 300)}")
    names, problem = [site.name for site in sites], " ".join(causes) or None
    text = f"{_HEADLINES[state]}: {len(sites):,} sites of {region} ({one_line(', '.join(names))})."
    return Alert(region, names, state, problem, f"{text} {problem or ''}".strip())


def _of_site(region: str, site: SiteReport, state: str) -> Alert:
    parts = [f"{_HEADLINES[state]}: {region}/{site.name}."]
    if site.staleness_s is not None:
        parts.append(f"Staleness {span(site.staleness_s)}, target {span(site.target_s)}.")
    problem = None if state == "recovered" else one_line(site.problem or "", 1500)
    return Alert(region, [site.name], state, problem, " ".join(filter(None, [*parts, problem])))


def _deliver(home: Home, db: Database, channel: str, send: Send) -> str | None:
    """In order, so that a recovery never comes before its breach."""
    base = home.setting("AIRFLOW__API__BASE_URL") or State(home).get("airflow_url")
    with locks.holding(db, locks.channel_lock(channel)):
        for row in alerts.unsent(db, channel, clock.now() - RETRIED_FOR):
            link = f"{base.rstrip('/')}/freshcrawl/regions/{quote(row.region)}" if base else None
            alert = {name: getattr(row, name) for name in ("id", "state", "region", "sites", "problem")}
            alerts.mark(db, row.id, clock.now())
            try:
                send({"text": f"{row.text} {link or ''}".strip(), **alert, "at": clock.iso(row.at), "url": link})
            except NotDelivered as error:
                alerts.mark(db, row.id, None, one_line(str(error)))
                return f"An alert did not reach the {channel}, and will be tried again: {error}."
            except Unconfirmed as error:
                alerts.mark(db, row.id, clock.now(), str(error))
                return f"An alert may not have reached the {channel}, and is not sent again: {error}."
    return None
