import sys
from typing import Annotated

import typer

from crawler.cli.questions import confirm
from crawler.config.home import Home


def command(
    region: Annotated[str, typer.Argument(help="The region's code, such as hk. Its folder may be gone.")],
    site: Annotated[str | None, typer.Argument(help="Forget only this site.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove a region's or a site's ads, stored pages and state."""
    from crawler.ops import forget

    home = Home.from_environment()
    scope = forget.look_up(home, region, site)
    name = f"region {region}" if site is None else f"site {site} of region {region}"
    if not scope.stored:
        print(f"Nothing is stored for {name}.")
        return
    if not yes:
        confirm(f"Forget {name}, with its {scope.documents:,} searchable ads and its stored pages, for good?")
    print(f"Forgot {name}: {forget.forget(home, region, site):,} ads.")
    if scope.defined:
        print(
            "It is still defined, so the next cycle crawls it afresh. Delete its files to stop that.", file=sys.stderr
        )
