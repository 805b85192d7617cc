"""freshcrawl import-nutch"""

from pathlib import Path
from typing import Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home


def command(
    nutch_dir: Annotated[Path, typer.Argument(metavar="NUTCH_DIR", help="The folder with Nutch's conf/ and urls/.")],
    region: Annotated[str, typer.Argument(metavar="REGION", help="The region to write, such as hk.")],
    crawldb_dump: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The output of `nutch readdb -dump`: a file, or its folder.")
    ] = None,
) -> None:
    """Make a region from a Nutch set-up, and load its crawldb."""
    from crawler.config.regions import REGION_CODE, load_region
    from crawler.nutch.importer.dump import Dump
    from crawler.nutch.importer.region import plan_region, write_region

    if not REGION_CODE.fullmatch(region):
        raise UsageError(f'"{region}" cannot name a region. Use up to 40 English letters, digits, _ and -, such as hk.')
    home = Home.from_environment()
    plan = plan_region(nutch_dir, with_dump=crawldb_dump is not None)
    dump = Dump(crawldb_dump, plan.metadata_keys) if crawldb_dump else None
    for line in (*write_region(plan, home.regions / region), *plan.notes):
        print(line, flush=True)
    if dump is None:
        return

    from crawler.nutch.importer.load import load_data

    loaded = load_region(home, region)
    counts = load_data(home, loaded, dump.entries(loaded.timezone))
    print("crawldb:", ", ".join(f"{name} {count}" for name, count in counts.total.items()) or "no entries")
    for problem in dump.problems:
        print(problem)
    if dump.skipped:
        raise UsageError(f"Damaged entries skipped: {dump.skipped:,}. The rest is loaded; mend them and import again.")
