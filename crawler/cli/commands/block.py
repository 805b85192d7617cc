"""freshcrawl block"""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.cli.questions import confirm
from crawler.config.clock import iso
from crawler.config.errors import UsageError
from crawler.config.home import Home
from crawler.config.phrases import printable

if TYPE_CHECKING:
    from crawler.ops.takedowns import BlockedAd
    from crawler.storage.blocks import CountedBlock, Kind

_SHOWN = 20


def command(
    url: Annotated[str | None, typer.Option(help="The ad at this address.")] = None,
    company: Annotated[str | None, typer.Option(metavar="NAME", help="This employer's ads, in any spelling.")] = None,
    text: Annotated[str | None, typer.Option(metavar="WORDS", help="The ads with these words in a row.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why. It is kept, and `why` shows it.")] = None,
    region: Annotated[str | None, typer.Option(help="Only in this region.")] = None,
    erase: Annotated[bool, typer.Option("--erase", help="Also remove their stored text, for good.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the ads, and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase without asking.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="Show who blocked what, when and why.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="With --list: print JSON.")] = False,
) -> None:
    """Take ads and their copies out of the index, and keep them out."""
    from crawler.cycle.counts import Counts
    from crawler.ops import takedowns
    from crawler.storage import blocks
    from crawler.storage.migrations import open_database

    given: dict[Kind, str | None] = {"url": url, "company": company, "text": text}
    named = [(kind, value) for kind, value in given.items() if value is not None]
    if len(named) + listing != 1:
        raise UsageError("Give one of --url, --company, --text and --list.")
    if as_json and not listing:
        raise UsageError("--json goes with --list.")
    if named and reason is None and not dry_run:
        raise UsageError("Give a --reason. It is kept with the block.")
    home, counts = Home.from_environment(), Counts()
    with open_database(home.db_url, "freshcrawl block") as db:
        if listing:
            _list([one for one in blocks.every(db) if region is None or one.region in (None, region)], as_json)
            return
        asked = takedowns.request(home, db, *named[0], region, "a trial" if reason is None else reason, erase=erase)
        if dry_run:
            found = takedowns.try_out(db, asked)
            print(*map(_ad_line, found), f"Would block {_count(found)}. Nothing was changed.", sep="\n")
            return
        if erase and not yes:
            found = takedowns.try_out(db, asked)
            confirm("\n".join([*map(_ad_line, found[:_SHOWN]), f"Erase the text of {_count(found)}, for good?"]))
        block, found = takedowns.block(home, db, asked, counts)
    if not block.erase:
        print(*map(_ad_line, found[:_SHOWN]), sep="\n", end="\n" if found else "")
    print(f"Block {block.id} keeps out {_count(found)}, and any that match later.")
    if block.erase:
        print("Their text is erased. Backups, URLs and the block's own words are not.")
    if emptied := counts.total.get("pages_emptied"):
        print(f"{emptied:,} stored pages could not be masked, and were emptied.", file=sys.stderr)


def _count(found: list["BlockedAd"]) -> str:
    return f"{len(found):,} ad{'s' * (len(found) != 1)} ({sum(ad.searchable for ad in found):,} searchable until now)"


def _ad_line(ad: "BlockedAd") -> str:
    return printable(f"{ad.region}  {ad.url}  {ad.title or ''}".rstrip())


def _list(found: list["CountedBlock"], as_json: bool) -> None:
    if as_json:
        print(json.dumps([{k: v for k, v in vars(one).items() if k != "terms"} for one in found], default=iso))
        return
    for one in found:
        scope = f"region {one.region}" if one.region else "all regions"
        print(f"{one.id}  --{one.kind} {one.value}{'  --erase' * one.erase}  ({scope})")
        print(f"    by {one.who} at {iso(one.at)}: {one.reason}")
        if one.lifted_at:
            print(f"    lifted by {one.lifted_by} at {iso(one.lifted_at)}")
        else:
            print(f"    ads kept out: {one.ads:,}" + ". It did not finish: run the command again." * (not one.finished))
    if not found:
        print("There are no blocks.")
