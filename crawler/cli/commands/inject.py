"""freshcrawl inject"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from crawler.config.errors import BrokenFile, UsageError
from crawler.config.home import Home

_LABELS = {
    "seeds": "new",
    "overwritten": "overwritten",
    "filtered_seeds": "filtered",
    "invalid_seeds": "invalid",
    "bad_seed_lines": "bad_lines",
}


def command(
    region: Annotated[str, typer.Argument(help="The region, such as hk.")],
    seeds: Annotated[Path, typer.Argument(metavar="FILE_OR_DIR", help="A seed list, or a folder of them.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", "-overwrite", help="Replace known entries, so they are fetched anew.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Add seeds to a region's crawldb. The next cycle fetches them."""
    from crawler.config.seeds import seed_files
    from crawler.cycle.context import open_context
    from crawler.cycle.counts import Counts
    from crawler.cycle.definitions import read_region
    from crawler.linkcrawl.seeds import inject_file
    from crawler.nutch.readers.layout import one_line, print_json, without_escapes

    files = seed_files(seeds.absolute())
    if not files:
        raise UsageError(f"{seeds} holds no seed list. Give a text file with one URL on each line.")
    home = Home.from_environment()
    loaded = read_region(home, region)
    if loaded.sites["seeds"].urls.broken:
        raise BrokenFile(problem for problem in loaded.problems if not problem.warning)
    counts = Counts()
    with open_context(home, loaded, "inject") as context:
        for file in files:
            inject_file(context, file, counts, overwrite=overwrite)
    for message in counts.problems.values():
        print(without_escapes(one_line(message)), file=sys.stderr)
    found = {label: counts.total.get(name, 0) for name, label in _LABELS.items()}
    if as_json:
        print_json([found])
    else:
        shown = (f"{count:,} {label.replace('_', ' ')}" for label, count in found.items() if count or label == "new")
        print(f"{loaded.code}: {', '.join(shown)}.")
    if found["invalid"] or found["bad_lines"]:
        raise UsageError("Some lines were skipped. The rest is injected; mend them and inject again.")
