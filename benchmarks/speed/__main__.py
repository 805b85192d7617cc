"""python -m benchmarks.speed [--quick] [--keep FOLDER] [PART...]"""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console
from rich.table import Table

from benchmarks.speed import parts, scale, sites, soak, through_airflow, upgrade
from benchmarks.speed.rig import Rig


def main():
    parser = argparse.ArgumentParser(description="Measures freshcrawl against its targets.")
    parser.add_argument(
        "parts",
        nargs="*",
        help="stock, airflow, crawldb, memory, polite, scale, sites (quiet and day), upgrade, soak; "
        "by default all but the last two",
    )
    parser.add_argument("--quick", action="store_true", help="small sizes, where start-up costs outweigh the targets")
    parser.add_argument("--keep", type=Path, help="keep the home of scale, upgrade and soak here, for the next run")
    options = parser.parse_args()
    quick = options.quick
    ads = 24_000 if quick else 1_000_000
    rounds = 1 if quick else 3
    own_stacks = {
        "stock": lambda folder: parts.against_stock(folder, 1000 if quick else 10_000, rounds),
        "airflow": lambda folder: through_airflow.small_cycle(folder, rounds),
        "upgrade": lambda folder: upgrade.upgrade(folder, ads),
    }
    plans = {
        **own_stacks,
        "crawldb": lambda rig: parts.crawldb(rig, 100_000 if quick else 1_000_000),
        "memory": lambda rig: parts.memory(rig, (2000, 6000) if quick else (10_000, 100_000)),
        "polite": lambda rig: parts.polite(rig, 15 if quick else 60),
        "scale": lambda rig: scale.at_scale(rig, ads),
        "quiet": lambda rig: sites.quiet(rig, 500 if quick else 5000),
        "day": lambda rig: sites.bad_day(rig, 500 if quick else 5000, hours=5 if quick else 24),
        "soak": lambda rig: soak.soak(rig, ads, *((500, 9, 10) if quick else (5000, 30, 30))),
    }
    names = [part for name in options.parts for part in (("quiet", "day") if name == "sites" else (name,))]
    if unknown := set(names) - plans.keys():
        parser.error(f"there is no part {unknown.pop()}")
    table = Table("Work", "Measured", "Target", "Holds", title=parts.machine())
    for name in names or [name for name in plans if name not in ("upgrade", "soak")]:
        with tempfile.TemporaryDirectory(prefix="freshcrawl-bench-") as scratch:
            is_kept = options.keep and name in ("scale", "upgrade", "soak")
            folder = options.keep.absolute() if is_kept else Path(scratch)
            with nullcontext(folder) if name in own_stacks else Rig(folder).running("--no-airflow") as rig:
                for *row, holds in plans[name](rig):
                    print(" | ".join(row), flush=True)
                    table.add_row(*row, "yes" if holds else "NO")
    Console(width=140).print(table)


if __name__ == "__main__":
    main()
