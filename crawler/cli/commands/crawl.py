"""freshcrawl crawl"""

import os
import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from crawler.config.errors import FreshcrawlError, UsageError
from crawler.config.home import Home

_SERVERS = ("FRESHCRAWL_DB_URL", "FRESHCRAWL_SOLR_URL")


def command(
    urls: Annotated[Path, typer.Argument(metavar="URLS_DIR", help="A folder of seed lists, or one list.")],
    folder: Annotated[
        Path | None, typer.Option("--dir", "-dir", metavar="HOME", help="Holds the crawl. [default: ./crawl]")
    ] = None,
    depth: Annotated[
        int | None, typer.Option("--depth", "-depth", min=1, max=1_000_000, help="Hops; a seed is 1. [default: 5]")
    ] = None,
    top_n: Annotated[
        int | None,
        typer.Option("--topN", "-topN", min=1, metavar="N", help="Fetch the best N in each of DEPTH rounds."),
    ] = None,
    threads: Annotated[
        int | None, typer.Option("--threads", "-threads", min=1, max=1000, help="Requests at once to one host.")
    ] = None,
    delay: Annotated[
        str | None,
        typer.Option("--delay", "-delay", metavar="TIME", help="Between requests to one host: 0, 500ms. [default: 1s]"),
    ] = None,
    solr: Annotated[
        str | None, typer.Option("--solr", "-solr", metavar="URL", help="Your SolrCloud, in place of a local one.")
    ] = None,
) -> None:
    """Crawl from seeds and index the pages, in one go, as Nutch's crawl does.

    Run it again to continue. The servers that it starts keep running, so that you can search.
    """
    from crawler.nutch import crawl

    given = {"depth": depth, "connections": threads, "delay": None if delay is None else _duration(delay)}
    inputs = crawl.read_inputs(urls)
    path = (folder or Path("crawl")).expanduser().absolute()
    if (path / "crawldb").is_dir():
        raise UsageError(f"{path} holds a crawl of Nutch's. Give another --dir, or see `freshcrawl import-nutch`.")
    home = Home(path, path / "regions")
    if solr is not None:
        os.environ["FRESHCRAWL_SOLR_URL"] = _solr_root(solr)
    try:
        _start_servers(home)
        region = crawl.prepare_region(home, inputs, {key: value for key, value in given.items() if value is not None})
        outcome = crawl.crawl(home, region, inputs.seeds, top_n and min(top_n, 2**31 - 1))
    except BaseException as error:
        if _running(home):
            typer.echo(
                f"The servers still run. Stop them: FRESHCRAWL_HOME={shlex.quote(str(path))} freshcrawl down", err=True
            )
        if isinstance(error, OSError):
            raise FreshcrawlError(f"Cannot keep the crawl in {path}: {error}") from None
        raise
    print(f"Rounds: {outcome.rounds}. URLs tried: {outcome.fetched:,}, of which {outcome.failed:,} failed.", end=" ")
    print(f"Pages searchable in the region {region.code}: {outcome.searchable:,}.")
    if outcome.waiting:
        print(f"URLs left within the depth: {outcome.waiting:,}. Run the same command to continue.")
    print(f"\n  export FRESHCRAWL_HOME={shlex.quote(str(path))}")
    if os.environ.get("FRESHCRAWL_REGIONS"):
        print("  unset FRESHCRAWL_REGIONS")
    print(f"  freshcrawl search WORDS\n  freshcrawl readdb {region.code} --stats")
    if running := _running(home):
        print(f"  freshcrawl down    # stops {' and '.join(sorted(running))}; `freshcrawl up --no-airflow` restarts")
    if outcome.errors:
        raise FreshcrawlError("\n".join(outcome.errors))


def _duration(text: str) -> str:
    """A bare number is in seconds, as Nutch's fetcher.server.delay is."""
    from crawler.config.errors import BrokenFile
    from crawler.config.regions import site_from_mapping

    text = f"{text}s" if re.fullmatch(r"[\d.]+", text) else text
    try:
        site_from_mapping("seeds", {"delay": text}, variables={})
    except BrokenFile:
        raise UsageError(f"--delay takes a time such as 0, 500ms or 2s, not {text!r}.") from None
    return text


def _solr_root(url: str) -> str:
    """Nutch is given the address of one core. Here each region makes its own collection."""
    found = re.fullmatch(r"(https?://[^/\s]+(?:/\S*?)??/solr)(?:/\S*)?|(https?://\S+)", url.strip(), re.IGNORECASE)
    if not found:
        raise UsageError("--solr takes an address such as http://localhost:8983/solr.")
    return found[1] or found[2]


def _running(home: Home) -> set[str]:
    from crawler.stack.status import status

    return set(status(home).pids) if home.stack_file.exists() else set()


def _start_servers(home: Home) -> None:
    """The home remembers the user's own servers too, so that later commands need only FRESHCRAWL_HOME."""
    from crawler.config.envfile import read_env
    from crawler.config.textfile import read_text
    from crawler.stack import airflow, local
    from crawler.stack.files import write_private

    local.up(home, with_airflow=airflow.SCHEDULER in _running(home))
    known, text = (read_env(home.env_file)[0], read_text(home.env_file, 2**20)) if home.env_file.is_file() else ({}, "")
    values = {name: home.setting(name) for name in _SERVERS}
    if (segments := home.setting("FRESHCRAWL_SEGMENTS")) is not None:
        values["FRESHCRAWL_SEGMENTS"] = segments if "://" in segments else str(Path(segments).expanduser().absolute())
    changed = {
        name: re.sub(r'["\\$]', r"\\\g<0>", new) for name, new in values.items() if new and new != known.get(name)
    }
    if changed:
        lines = [*text.splitlines(), *(f'{name}="{value}"' for name, value in changed.items())]
        write_private(home.env_file, "\n".join(lines) + "\n")
