"""Tells each channel, once, that a site is at risk, breached or recovered."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from crawler.config import clock
from crawler.config.home import Home
from crawler.ops.channels import NotDelivered, Send, Unconfirmed, channels
from crawler.ops.health.definitions import read_definitions
from crawler.ops.health.report import RegionReport, Report, SiteReport, measure
from crawler.ops.phrases import one_line, span
from crawler.stack.state import State
from crawler.storage.db import Database, as_json
from crawler.storage.migrations import open_database

MOST_APART = 5
"""When more sites of a region change alike at once, as under a paused DAG, one alert names them all."""

_SEVERITY = {"ok": 0, "at_risk": 1, "breached": 2}
_HEADLINES = {"at_risk": "At risk", "breached": "Breached", "recovered": "Recovered"}

Told = dict[tuple[str, str], str]
"""The state of (region, site) that a channel last heard. The site "" is the region's own file."""


@dataclass(frozen=True)
class Alert:
    region: str
    sites: list[str]
    state: str
    problem: str | None
    text: str


def check(home: Home, db: Database, *, leave: Collection[str] = ()) -> list[str]:
    """Raises the alerts that are due and delivers them, but not to the channels in `leave`. Returns the failures."""
    senders = channels(home)
    with db.lock("alerts"):
        db.run("alerts.beat", now=clock.now())
        report = measure(db, read_definitions(home, db))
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
        before = {(row.region, row.site): row.state for row in tx.rows("alerts.told", channel=channel)}
        after: Told = {}
        for region in report.regions:
            for alert in _changes(region, before, after):
                tx.run("alerts.add", channel=channel, now=report.at, **vars(alert))
        if after != before:
            rows = [{"region": region, "site": site, "state": state} for (region, site), state in after.items()]
            tx.run("alerts.tell", channel=channel, rows=as_json(rows))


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
    with db.lock(f"alerts to the {channel}"):
        for row in db.rows("alerts.unsent", channel=channel, now=clock.now()):
            link = f"{base.rstrip('/')}/freshcrawl/regions/{quote(row.region)}" if base else None
            alert = {name: getattr(row, name) for name in ("id", "state", "region", "sites", "problem")}
            db.run("alerts.mark", id=row.id, sent_at=clock.now(), error=None)
            try:
                send({"text": f"{row.text} {link or ''}".strip(), **alert, "at": clock.iso(row.at), "url": link})
            except NotDelivered as error:
                db.run("alerts.mark", id=row.id, sent_at=None, error=one_line(str(error)))
                return f"An alert did not reach the {channel}, and will be tried again: {error}."
            except Unconfirmed as error:
                db.run("alerts.mark", id=row.id, sent_at=clock.now(), error=str(error))
                return f"An alert may not have reached the {channel}, and is not sent again: {error}."
    return None
