"""Tells each channel, once, that a site is at risk, breached or recovered."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from urllib.parse import quote

from crawler.config import clock
from crawler.config.home import Home
from crawler.ops.channels import NotDelivered, Send, Unconfirmed, channels
from crawler.ops.health.definitions import read_files, record
from crawler.ops.health.report import RegionReport, Report, SiteReport, measure
from crawler.ops.phrases import one_line, span
from crawler.stack.state import State
from crawler.storage import alerts, locks
from crawler.storage.alerts import Alert, Told
from crawler.storage.db import Database
from crawler.storage.migrations import open_database

MOST_APART = 5
"""When more sites of a region change alike at once, as under a paused DAG, one alert names them all."""

_SEVERITY = {"ok": 0, "at_risk": 1, "breached": 2}
_HEADLINES = {"at_risk": "At risk", "breached": "Breached", "recovered": "Recovered"}

_KEPT = timedelta(days=30)
RETRIED_FOR = timedelta(hours=24)


def check(home: Home, db: Database, *, leave: Collection[str] = ()) -> list[str]:
    """Raises the alerts that are due and delivers them, but not to the channels in `leave`. Returns the failures."""
    senders = channels(home)
    with locks.holding(db, locks.ALERTS):
        alerts.beat(db, clock.now(), clock.now() - _KEPT)
        record(db, files := read_files(home))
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
        for region in report.regions:
            for alert in _changes(region, before, after):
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


def _changes(region: RegionReport, before: Told, after: Told) -> Iterator[Alert]:
    fault = region.findings[0].message if region.findings and region.findings[0].kind == "region" else None
    if news := _news((region.code, ""), "breached" if fault else "ok", before, after):
        yield Alert(region.code, [], news, fault, f"{_HEADLINES[news]}: {region.code}. {fault or 'It can run again.'}")
    alike = defaultdict(list)
    for site in region.sites:
        if news := _news((region.code, site.name), site.state, before, after):
            alike[news, None if news == "recovered" else site.findings[0].message].append(site)
    for (state, cause), sites in alike.items():
        if len(sites) > MOST_APART:
            names = [site.name for site in sites]
            text = f"{_HEADLINES[state]}: {len(sites)} sites of {region.code} ({one_line(', '.join(names))})."
            yield Alert(region.code, names, state, cause, f"{text} {cause or ''}".strip())
        else:
            yield from (_of_site(region.code, site, state) for site in sites)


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
