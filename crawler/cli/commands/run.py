import json
import logging
import os
import re
from collections import Counter
from typing import Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.steps.order import STEPS


def command(
    region: Annotated[str, typer.Argument(help="A folder under regions/, such as hk.")],
    step: Annotated[str | None, typer.Option(metavar="ID", help="Run only this task, such as frontpage.")] = None,
    until_idle: Annotated[bool, typer.Option("--until-idle", help="Run cycles until no backlog is left.")] = False,
    scan_all: Annotated[bool, typer.Option("--scan-all", help="Read every list now, whatever its `scan`.")] = False,
    show_all: Annotated[bool, typer.Option("--all", help="Show every site, however many there are.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each step's seconds and counts as JSON.")] = False,
    worker: Annotated[
        str, typer.Option(metavar="I/N", help="With --step: take share I of N of a network step's hosts.")
    ] = "1/1",
) -> None:
    """Run one cycle of a region, without Airflow."""
    from crawler.cycle.definitions import read_region
    from crawler.steps import runner
    from crawler.storage import scans
    from crawler.storage.locks import Worker
    from crawler.storage.migrations import open_database

    names = [known.name for known in STEPS]
    if step is not None and step not in names:
        raise UsageError(f'There is no step "{step}". The steps are: {", ".join(names)}.')
    if step and until_idle:
        raise UsageError("--until-idle runs whole cycles, so it cannot be used with --step.")
    share = re.fullmatch(r"(\d{1,4})/(\d{1,4})", worker)
    if not share or not 1 <= int(share[1]) <= int(share[2]) or (not step and worker != "1/1"):
        raise UsageError("--worker goes with --step, and looks like 2/4: the second of four workers.")
    if show_all:
        runner.log.setLevel(logging.DEBUG)
    home = Home.from_environment()
    loaded = read_region(home, region)
    if scan_all:
        with open_database(home.db_url) as db, db.writing(loaded.code) as tx:
            scans.make_all_due(tx, loaded.code)
    if until_idle:
        from crawler.ops.until_idle import run_until_idle

        results = run_until_idle(home, loaded)
    else:
        cycle_name, part = os.environ.get("FRESHCRAWL_CYCLE"), Worker(int(share[1]) - 1, int(share[2]))
        results = runner.run_cycle(home, loaded, [step] if step else names, name=cycle_name, worker=part)

    steps = []
    for name in dict.fromkeys(result.name for result in results):
        runs = [result for result in results if result.name == name]
        report = {
            "name": name,
            "seconds": round(sum(run.seconds for run in runs), 3),
            "counts": dict(sum((Counter(run.counts.total) for run in runs), Counter())),
        }
        problems = [{"site": site, "message": text} for (site, _), text in runs[-1].counts.problems.items()]
        steps.append(
            report | ({"problems": problems} if problems else {}) | ({"error": e} if (e := runs[-1].error) else {})
        )
    if as_json:
        print(json.dumps({"steps": steps}, ensure_ascii=False))
    elif not step:
        added, deleted = (sum(result.counts.total.get(name, 0) for result in results) for name in ("added", "deleted"))
        print(f"{loaded.code}: {added:,} documents added or changed, {deleted:,} deleted.")
    if any(result.error for result in results):
        raise typer.Exit(1)
