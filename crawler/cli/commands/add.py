"""freshcrawl add"""

import json
import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home


def command(
    region: Annotated[str, typer.Argument(help="A folder under regions/, such as hk.")],
    source: Annotated[
        str, typer.Argument(metavar="URL_OR_CSV", help="A home or careers page, or a CSV file with a column `url`.")
    ],
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write each row's result as CSV.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each row's result as JSON.")] = False,
) -> None:
    """Find employers' jobs, and write a site for each."""
    from crawler.authoring.add.run import add_rows, write_report
    from crawler.authoring.add.sheet import read_rows
    from crawler.cli.progress import showing
    from crawler.config.crowds import MOST_SHOWN
    from crawler.config.regions import load_region

    home = Home.from_environment()
    loaded, rows = load_region(home, region), read_rows(source)
    if report and (report.is_dir() or not os.access(report.parent, os.W_OK)):
        raise UsageError(f"--report needs a file in a folder that can be written to, and {report} is none.")
    if report and report.exists() and os.path.exists(source) and report.samefile(source):
        raise UsageError(f"--report would overwrite {source}. Name another file.")
    with showing("Add", "sites") as progress:
        outcomes = add_rows(home, loaded, rows, progress)
    if report:
        write_report(report, outcomes)
    if as_json:
        print(json.dumps({"sites": list(map(asdict, outcomes))}, ensure_ascii=False, indent=2))
        return
    shown = outcomes if len(outcomes) <= MOST_SHOWN else [one for one in outcomes if one.status != "ready"]
    for one in shown[:MOST_SHOWN]:
        print(f"{one.status:6}  {one.name or one.url}: {one.reason}")
    if hidden := len(shown[MOST_SHOWN:]):
        print(f"… and {hidden:,} more that are not ready. {report or '`--report FILE`'} lists them all.")
    counts = Counter(one.status for one in outcomes)
    print(f"{loaded.code}: {counts['ready']:,} ready, {counts['review']:,} to review, {counts['failed']:,} failed.")
    if counts["review"]:
        print(f"Try each with `freshcrawl preview {loaded.code} NAME`, then remove `enabled: false` from its file.")
