"""Nutch's one-shot crawl: a region of its own inside a home, and rounds of generate and fetch."""

import logging
import re
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count
from pathlib import Path

import yaml

from crawler.config import clock
from crawler.config.errors import BrokenFile, Problem, UsageError
from crawler.config.home import Home
from crawler.config.region import Region
from crawler.config.regions import FILTER_FILE, NORMALISER_FILE, load_region, named_site, region_codes
from crawler.config.seeds import read_seeds, seed_files
from crawler.config.textfile import read_text
from crawler.config.urlfiles import read_filter, read_rewrites
from crawler.cycle.context import open_context
from crawler.cycle.counts import Counts
from crawler.cycle.definitions import read_region
from crawler.linkcrawl.seeds import inject_file
from crawler.steps import runner
from crawler.storage import crawldb, documents, sites
from crawler.storage.migrations import open_database
from crawler.storage.solr.collections import Solr, region_alias

log = logging.getLogger(__name__)

_NAME = re.compile(r"crawl\d*")
_SITE_FILE = "crawl/website.seeds.yaml"
_NO_BUDGET = timedelta(days=365)
_ROUND = ("generate", "fetch", "linkdb")
_AFTER_THE_ROUNDS = ("merge_segments", "index", "dedup", "merge_index")


@dataclass(frozen=True)
class Inputs:
    seeds: list[Path]
    rules: dict[str, Path]
    """Nutch's URL rule files, by their place in a region."""


@dataclass(frozen=True)
class Outcome:
    rounds: int
    fetched: int
    failed: int
    searchable: int
    waiting: int
    """Within the depth, and yet to be fetched."""
    errors: list[str]


def read_inputs(urls: Path) -> Inputs:
    """Refuses what cannot be crawled, before any server starts."""
    files = seed_files(urls)
    problems: list[Problem] = []
    for line in (line for file in files for line in read_seeds(file)):
        if not isinstance(line, Problem):
            break
        problems = [*problems, line][:20]
    else:
        raise BrokenFile(problems) if problems else UsageError(f"{urls} holds no seeds. Write one URL on each line.")
    rules = {}
    for name, check in ((FILTER_FILE, read_filter), (NORMALISER_FILE, read_rewrites)):
        beside = [urls.resolve().parent, *([urls.resolve().parent.parent] if urls.is_file() else []), Path.cwd()]
        if file := next((folder / name for folder in beside if (folder / name).is_file()), None):
            check(file)
            rules[name] = file
    return Inputs(files, rules)


def prepare_region(home: Home, inputs: Inputs, settings: Mapping[str, object]) -> Region:
    """What is not given this time stays as it was, and so does any key that the user added."""
    code = next(filter(_NAME.fullmatch, region_codes(home)), None) or _free_name(home)
    folder = home.regions / code
    for name in ("conf", "crawl"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, file in inputs.rules.items():
        log.info("Using %s", file)
        if file.resolve() != (folder / name).resolve():
            shutil.copyfile(file, folder / name)
    file = folder / _SITE_FILE
    known: dict[str, object] = {}
    if file.exists():
        named_site(load_region(home, code), "seeds")
        known = yaml.safe_load(read_text(file, 2**20)) or {}
    if known | dict(settings) != known:
        file.write_text(yaml.safe_dump(known | dict(settings), allow_unicode=True, sort_keys=False), encoding="utf-8")
    region = read_region(home, code)
    if named_site(region, "seeds").urls.broken:
        raise BrokenFile(region.problems)
    return region


def _free_name(home: Home) -> str:
    """Another crawl may use the same Postgres or Solr, and must keep its region."""
    with open_database(home.db_url) as db, Solr(home.solr_url) as solr:
        regions, aliases = {row.code for row in sites.regions(db)}, solr.aliases()
    names = (f"crawl{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if name not in regions and region_alias(name) not in aliases)


def crawl(home: Home, region: Region, seeds: list[Path], top_n: int | None) -> Outcome:
    """With `top_n` there are `depth` rounds at most. Without it they go on until all within the depth is fetched."""
    region = replace(region, background=_NO_BUDGET)
    injected = Counts()
    with open_context(home, region, "crawl") as context:
        for file in seeds:
            inject_file(context, file, injected)
    runner.summarise(region.code, runner.StepResult("inject", 0, injected))

    # The rounds are one cycle, so what is fetched in one is not due in the next, however short its interval.
    name, rounds = uuid.uuid4().hex, 0
    results: list[runner.StepResult] = []
    while not (top_n and rounds == region.sites["seeds"].depth):
        log.info("Round %d", rounds + 1)
        latest = runner.run_cycle(home, region, _ROUND, name=name, top_n=top_n)
        results += latest
        if any(result.error for result in latest) or not _total(latest, "fetched"):
            break
        rounds += 1
    results += runner.run_cycle(home, region, _AFTER_THE_ROUNDS, name=name)
    with open_context(home, region, "crawl") as context:
        searchable = documents.tally(context.db, region.code).documents
        waiting = crawldb.count_unfetched(context.db, context.all_site_ids, clock.now())
    errors = [f"{result.name} failed: {result.error}" for result in results if result.error]
    return Outcome(rounds, _total(results, "fetched"), _total(results, "failed"), searchable, waiting, errors)


def _total(results: list[runner.StepResult], name: str) -> int:
    return sum(result.counts.total.get(name, 0) for result in results)
