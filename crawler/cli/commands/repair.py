"""freshcrawl repair"""

import json
import logging
from typing import Annotated

import typer

from crawler.config.errors import UsageError
from crawler.config.home import Home


def command(
    region: Annotated[str, typer.Argument(help="A folder under regions/, such as hk.")],
    site: Annotated[str, typer.Argument(help="NAME in crawl/website.NAME.yaml.")],
    apply: Annotated[bool, typer.Option("--apply", help="Edit the file, and replay what was missed.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Work out a redesigned site's new selectors from its known ads."""
    from crawler.cli.progress import showing
    from crawler.config.regions import named_site
    from crawler.cycle.context import open_context
    from crawler.cycle.definitions import read_region
    from crawler.ops import repair
    from crawler.steps import runner

    home = Home.from_environment()
    loaded = read_region(home, region)
    if named_site(loaded, site).is_link_crawl:
        raise UsageError(f"{site} is a link crawl, which has no list whose ads could prove a repair.")
    logging.getLogger(runner.__name__).setLevel(logging.WARNING)
    with open_context(home, loaded, "repair") as context:
        offer, replayed = repair.offer(context, site), None
        if offer.diff and not as_json:
            print(offer.diff, "", *offer.repair.evidence, "", sep="\n", flush=True)
        if offer.diff and apply:
            with showing("Replay") as progress:
                replayed = repair.apply(context, offer, progress).changed
    if as_json:
        found = {"changes": offer.repair.patch, "diff": offer.diff, "evidence": offer.repair.evidence}
        done = {"applied": replayed is not None, "replayed": replayed or 0}
        print(json.dumps({"region": loaded.code, "site": site, **found, **done}, ensure_ascii=False, indent=2))
    elif not offer.diff:
        print(f"{site} needs no repair: its selectors read its pages as they did.")
    elif replayed is None:
        print(f"Nothing was changed. `freshcrawl repair {loaded.code} {site} --apply` edits the file.")
    else:
        print(f"The file is edited, and a replay mended {replayed:,} ads. The next cycle reads the list anew.")
