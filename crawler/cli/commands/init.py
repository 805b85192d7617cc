"""freshcrawl init"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.examples import write_examples


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="The project folder. It is made if need be.")
    ] = Path(),
) -> None:
    """Write the example regions into a project folder."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the project.")
    regions = folder / "regions"
    codes = sorted({file.relative_to(regions).parts[0] for file in write_examples(regions) if file.parent != regions})
    codes.sort(key=lambda code: code.startswith("_"))
    if not codes:
        print(f"{regions} already has the example regions. Nothing was changed.")
        return
    print(f"Wrote {', '.join(codes)} to {regions}. Next:")
    if folder.resolve() != Path.cwd():
        print(f"  cd {shlex.quote(str(folder))}")
    print("  freshcrawl demo")
