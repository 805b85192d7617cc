from typing import Annotated

import typer

from crawler.config.home import Home


def command(url: Annotated[str, typer.Argument(help="Any spelling of an ad's URL.")]) -> None:
    """Fetch one ad now, and bring search in line with what its page says."""
    from crawler.config.phrases import one_line
    from crawler.ops.recheck import recheck

    outcomes = recheck(Home.from_environment(), url)
    for outcome in outcomes:
        story = outcome.story
        print(one_line(f"{story.region}/{story.site}: {outcome.answer}. {story.summary}"))
    if not all(outcome.learnt for outcome in outcomes):
        raise typer.Exit(1)
