"""freshcrawl unblock"""

from typing import Annotated

import typer

from crawler.config.home import Home


def command(block: Annotated[int, typer.Argument(metavar="ID", help="As `block --list` shows it.")]) -> None:
    """Lift a block, so that its ads can be crawled again."""
    from crawler.ops.takedowns import unblock
    from crawler.storage.migrations import open_database

    home = Home.from_environment()
    with open_database(home.db_url, "freshcrawl unblock") as db:
        freed = unblock(home, db, block)
    print(f"Block {block} is lifted. Of its ads, {freed:,} come back when they are next read, if they are still open.")
