import json
import logging
from dataclasses import asdict
from datetime import datetime, tzinfo
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.config.moments import read_moment
from crawler.config.phrases import printable

if TYPE_CHECKING:
    from crawler.config.region import Region
    from crawler.ops.backfill import Outcome


class Mode(StrEnum):
    replay = "replay"
    crawl = "crawl"


def command(
    region: Annotated[str, typer.Argument(help="A folder under regions/, such as hk.")],
    since: Annotated[str, typer.Option("--from", metavar="DATE", help="The first day, in the region's time zone.")],
    until: Annotated[str, typer.Option("--to", metavar="DATE", help="The last day, which is included.")],
    mode: Annotated[
        Mode,
        typer.Option(
            case_sensitive=False,
            help="replay: read again the stored pages of the ads first seen then. crawl: fetch the ads posted then.",
        ),
    ],
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Only this site.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what a replay would change.")] = False,
    record_only: Annotated[bool, typer.Option("--record-only", help="Leave the work to the live cycles.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Repair or fill a region's past."""
    from crawler.backfill import records
    from crawler.cli.progress import showing
    from crawler.config.clock import iso
    from crawler.cycle.context import open_context
    from crawler.cycle.definitions import read_region
    from crawler.steps import runner
    from crawler.storage.backfills import BackfillScope

    if dry_run and (record_only or mode is Mode.crawl):
        raise UsageError("--dry-run goes with --mode replay, and not with --record-only.")
    home = Home.from_environment()
    loaded = read_region(home, region)
    starts, ends = _moment("--from", since, loaded.timezone, 0), _moment("--to", until, loaded.timezone, 1)
    if ends <= starts:
        raise UsageError(f"--from {since} must come before --to {until}, or be the same day.")
    _check_sites(loaded, site, mode)
    logging.getLogger(runner.__name__).setLevel(logging.WARNING)
    with open_context(home, loaded, "backfill") as context:
        site_id = None if site is None else context.site_ids[site]
        scope = BackfillScope("crawl" if mode is Mode.crawl else "replay", starts, ends, site_id)
        asked = {"region": loaded.code, "site": site, "mode": mode, "from": iso(starts), "to": iso(ends)}
        if record_only:
            row = records.record(context, scope)
            text = f"{loaded.code}: the live cycles will {mode} {iso(row.starts)} to {iso(row.ends)}."
            print(json.dumps(asked | {"from": iso(row.starts), "to": iso(row.ends)}) if as_json else text)
            return
        from crawler.ops import backfill

        with showing(mode.capitalize()) as progress:
            outcome = (backfill.dry_run if dry_run else backfill.run)(context, scope, progress)
    if as_json:
        found = {"ads": outcome.ads, "changed": outcome.changed, "failed": outcome.failed}
        fields = {"fields": dict(outcome.fields.most_common())} if dry_run else {}
        problems = {"problems": [asdict(problem) for problem in outcome.problems]}
        print(json.dumps(asked | found | fields | problems, ensure_ascii=False))
    else:
        _print(loaded.code, mode, outcome, dry_run)


def _moment(flag: str, text: str, zone: tzinfo, days_on: int) -> datetime:
    if moment := read_moment(text, zone, days_on):
        return moment
    raise UsageError(
        f'{flag} "{text[:50]}" is not a date such as 2026-03-08, or a time such as 2026-03-08T14:00+08:00.'
    )


def _check_sites(region: "Region", name: str | None, mode: Mode) -> None:
    from crawler.config.regions import named_site

    sites = list(region.sites.values()) if name is None else [named_site(region, name)]
    if mode is Mode.crawl and not any(site.enabled and not site.is_link_crawl for site in sites):
        place = f"region {region.code} has none" if name is None else f"{name} is not one"
        raise UsageError(f"--mode crawl pages through the lists of enabled sites with a `frontpage`, and {place}.")


def _print(code: str, mode: Mode, outcome: "Outcome", dry_run: bool) -> None:
    ads, changed, failed = (f"{count:,}" for count in (outcome.ads, outcome.changed, outcome.failed))
    if dry_run:
        print(f"{code}: {changed} of {ads} ads would change, and {failed} cannot be read in full. Nothing was written.")
    elif mode is Mode.replay:
        print(f"{code}: replayed {ads} ads: {changed} changed, and {failed} could not be read in full.")
    else:
        print(f"{code}: {changed} more ads of the window are searchable, and {failed} failed.")
    for name, count in outcome.fields.most_common():
        print(f"  {name}: {count:,}")
    for problem in outcome.problems:
        line = f"  ! {problem.site}: {f'{problem.ads:,} ads: ' if problem.ads else ''}{problem.message} ({problem.url})"
        print(printable(line))
