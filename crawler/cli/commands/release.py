from typing import Annotated

import typer

from crawler.config.errors import FreshcrawlError
from crawler.config.home import Home


def command(
    region: Annotated[str, typer.Argument(help="A folder under regions/, such as hk.")],
    site: Annotated[str, typer.Argument(help="The site whose removals are held.")],
) -> None:
    """Apply a site's held removals: its ads really are gone."""
    from crawler.config.regions import named_site
    from crawler.cycle.context import open_context
    from crawler.cycle.definitions import read_region
    from crawler.lifecycle import absence, removals
    from crawler.scans.sweeps import accept_shrinking
    from crawler.steps import runner

    home = Home.from_environment()
    loaded = read_region(home, region)
    with open_context(home, loaded, "release") as context:
        if site in loaded.broken_sites or site not in context.site_ids:
            named_site(loaded, site)
        closed = removals.release(context, context.site_ids[site]) + absence.release(context, context.site_ids[site])
        shrunk = accept_shrinking(context, context.site_ids[site])
    # Also with nothing released, so that a second try finishes what the first could not.
    if any(result.error for result in runner.run_cycle(home, loaded, ("index", "dedup", "merge_index"))):
        raise FreshcrawlError(f"{closed:,} ads are closed, and may still be in search. The next cycle takes them out.")
    print(f"{region} {site}: {f'{closed:,} held removals applied' if closed else 'no removals were held'}.")
    if shrunk:
        print("Its shorter list is accepted. Ads that the next sweep misses will count as absent.")
