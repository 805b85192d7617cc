"""Everything that `freshcrawl check` looks at in a region."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from crawler.authoring.saved import check_saved
from crawler.classifier import check_tables
from crawler.config.errors import Problem
from crawler.config.reader import mapping, proper_name
from crawler.config.region import Region
from crawler.config.seeds import Seed, read_seeds, seed_files, with_variables
from crawler.config.site import Site
from crawler.config.site_file import SEEDS
from crawler.config.synonyms import check_synonyms
from crawler.config.urls import MAX_URL_LENGTH, UrlRules
from crawler.config.yamlfile import read_yaml
from crawler.extraction.hooks import load_hook

_SHOWN_PER_SEED_LIST = 20


def region_problems(region: Region, variables: Mapping[str, str]) -> Iterator[Problem]:
    yield from region.problems
    for problems in region.broken_sites.values():
        yield from problems
    checked: set[object] = set()
    for site in region.sites.values():
        yield from _site_problems(region, site, checked)
    yield from check_tables(region)
    yield from check_synonyms(region.folder / "conf")
    if (region.folder / "urls").exists():
        for file in seed_files(region.folder / "urls"):
            yield from _seed_list_problems(file, region.sites[SEEDS].urls, variables)


def _site_problems(region: Region, site: Site, checked: set[object]) -> list[Problem]:
    problems = [*_hook_problems(site), *_scrapy_problems(site, checked)]
    if site.harvest_configs:
        from crawler.webharvest import check_config

        problems += [problem for config in site.harvest_configs for problem in check_config(config)]
    # With a broken hook or config, every saved page would only repeat that fault.
    if all(problem.warning for problem in problems):
        problems += check_saved(region, site)
    return problems


def _hook_problems(site: Site) -> Iterator[Problem]:
    if not site.hook or not site.file:
        return
    try:
        if callable(load_hook(site.hook, site.file)):
            return
        fault = "is not a function."
    except (Exception, SystemExit) as error:
        fault = f"cannot be loaded ({type(error).__name__}: {error})."
        if isinstance(error, ModuleNotFoundError):
            fault += " Put the module beside this file or in the project's folder, or add its folder to PYTHONPATH."
    lines = (node.line for key, node in mapping(read_yaml(site.file), "").items() if proper_name(key) == "hook")
    yield Problem(site.file, next(lines, 1), site.secrets.hide(f"the hook {site.hook} {fault}"))


def _scrapy_problems(site: Site, checked: set[object]) -> Iterator[Problem]:
    """Settings that many sites share are checked once."""
    file = site.file if site.spider else site.scrapy.file if site.scrapy else None
    if file is None or file in checked:
        return
    from crawler.fetching.user_scrapy.spider_process import check_code

    checked.add(file)
    key = "spider" if site.spider else "scrapy"
    line = next((node.key_line for name, node in mapping(read_yaml(file), "").items() if proper_name(name) == key), 1)
    fault, warnings = check_code(site)
    if fault:
        what = f"the spider {site.spider.path}, or a component that it uses," if site.spider else "a component"
        hint = " Put the module beside this file or in the project's folder, or add its folder to PYTHONPATH."
        yield Problem(file, line, f"{what} cannot be loaded: {fault}.{hint * fault.startswith('ModuleNotFound')}")
    yield from (Problem(file, line, f"{warning}.", warning=True) for warning in warnings)


def _seed_list_problems(file: Path, rules: UrlRules, variables: Mapping[str, str]) -> list[Problem]:
    """The first few faults and the first few warnings, as a list may have a million of either."""
    shown: dict[bool, list[Problem]] = {False: [], True: []}
    hidden: dict[bool, int] = {}
    for item in read_seeds(file):
        problem = item if isinstance(item, Problem) else _seed_problem(file, item, rules, variables)
        if problem and len(shown[problem.warning]) < _SHOWN_PER_SEED_LIST:
            shown[problem.warning].append(problem)
        elif problem:
            hidden[problem.warning] = hidden.get(problem.warning, 0) + 1
    for warning, count in hidden.items():
        shown[warning].append(Problem(file, shown[warning][-1].line, f"and {count:,} more further down.", warning))
    return shown[False] + shown[True]


def _seed_problem(file: Path, seed: Seed, rules: UrlRules, variables: Mapping[str, str]) -> Problem | None:
    filled = with_variables(file, seed, variables) if "${" in seed.url else seed
    if isinstance(filled, Problem):
        return filled
    cleaned = rules.clean(filled.url)
    if cleaned is None:
        return Problem(file, seed.line, f"this is not a valid http(s) URL of up to {MAX_URL_LENGTH:,} characters.")
    if rule := rules.rejects(cleaned):
        return Problem(file, seed.line, f"the URL filter drops this seed ({rule}).", warning=True)
    return None
