"""Finds the files of a Nutch folder, and writes a region from them."""

import filecmp
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from crawler.config.errors import FreshcrawlError, Problem, UsageError
from crawler.config.patterns import compile_pattern
from crawler.config.regions import FILTER_FILE, NORMALISER_FILE
from crawler.config.seeds import read_seeds, seed_files
from crawler.config.urlfiles import read_filter, read_rewrites
from crawler.nutch.importer.properties import expanded, read_properties
from crawler.nutch.importer.settings import Settings

_HOMES = ("runtime/local", ".")
_SEED_PLACES = ("urls", "url", "seeds", "seed", "urls.txt", "url.txt", "seeds.txt", "seed.txt")
_PROBLEMS_PER_LIST = 10


@dataclass
class Plan:
    files: dict[str, str | Path] = field(default_factory=dict)
    """By path within the region: the text to write, or the file to copy."""
    notes: list[Problem | str] = field(default_factory=list)
    metadata_keys: set[str] = field(default_factory=set)
    """Those of the seeds. They help to split the metadata in a dump of Nutch 1.2."""


def plan_region(nutch: Path, with_dump: bool = False) -> Plan:
    """Reads everything and writes nothing. `nutch` is Nutch's home, its source tree or its conf/."""
    if not nutch.is_dir():
        raise UsageError(f"{nutch} is not a folder. Give the one that holds Nutch's conf/ and urls/.")
    nutch = nutch.absolute()
    homes = [nutch / home for home in _HOMES] + ([nutch.resolve().parent] if nutch.resolve().name == "conf" else [])
    folders = [folder for home in homes for folder in (home / "conf", home) if folder.is_dir()]
    conf = next((one for one in folders if (one / "nutch-site.xml").is_file()), folders[0])
    site, default = conf / "nutch-site.xml", conf / "nutch-default.xml"
    own = read_properties(site) if site.is_file() else {}
    settings = Settings(expanded((read_properties(default) if default.is_file() else {}) | own), own)
    plan = Plan({"region.yaml": _yaml(settings.region), "crawl/website.seeds.yaml": _yaml(settings.seeds)})
    generated = len(plan.files)
    _add_filter(plan, conf, settings)
    if normaliser := _rule_file(plan, conf, settings, "urlnormalizer", "regex-normalize.xml"):
        read_rewrites(normaliser)
        plan.files[NORMALISER_FILE] = normaliser
    _add_seeds(plan, homes)
    if not site.is_file():
        if len(plan.files) == generated and not with_dump:
            raise UsageError(f"{nutch} holds no conf/nutch-site.xml, URL filter or urls/. Give Nutch's own folder.")
        plan.notes.append(f"There is no nutch-site.xml in {conf}, so Nutch's defaults are used.")
    plan.notes += [*settings.notes, *settings.left_out()]
    return plan


def write_region(plan: Plan, folder: Path) -> list[str]:
    """Says what became of each file. One that exists is never replaced."""
    lines = []
    for name, source in plan.files.items():
        target = folder / name
        shown = target.relative_to(Path.cwd()) if target.is_relative_to(Path.cwd()) else target
        twin = target.with_suffix(".yml") if target.suffix == ".yaml" else target
        try:
            if not target.exists() and not twin.exists():
                _write(source, target)
                lines.append(f"Wrote {shown}")
            elif target.exists() and _is_same(source, target):
                lines.append(f"Unchanged: {shown}")
            elif isinstance(source, Path):
                lines.append(f"Kept your {shown}, which differs from {source}. Delete it to import that one.")
            else:
                lines.append(f"Kept your {shown}. To carry the settings over, add these to it:")
                lines += [f"  {line}" for line in source.splitlines()]
        except OSError as error:
            raise FreshcrawlError(f"Cannot write {shown}: {error.strerror}.") from None
    return lines


def _write(source: str | Path, target: Path) -> None:
    """Under a hidden name first, so that an interrupted copy is not taken for the user's file."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.partial")
    if isinstance(source, Path):
        shutil.copyfile(source, partial)
    else:
        partial.write_text(source, encoding="utf-8")
    partial.replace(target)


def _is_same(source: str | Path, target: Path) -> bool:
    return filecmp.cmp(source, target, False) if isinstance(source, Path) else target.read_bytes() == source.encode()


def _yaml(keys: dict[str, object]) -> str:
    return yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=2000) if keys else "{}\n"


def _rule_file(plan: Plan, conf: Path, settings: Settings, kind: str, usual: str) -> Path | None:
    name = settings.take(f"{kind}.regex.file") or usual
    if not (conf / name).is_file():
        if name != usual:
            plan.notes.append(f"{kind}.regex.file is not carried over: there is no {name} in {conf}.")
    elif settings.uses_plugin(f"{kind}-regex"):
        return conf / name
    else:
        plan.notes.append(f"{name} is not copied: plugin.includes leaves out {kind}-regex, so Nutch did not use it.")
    return None


def _add_filter(plan: Plan, conf: Path, settings: Settings) -> None:
    chosen = _rule_file(plan, conf, settings, "urlfilter", "regex-urlfilter.txt")
    older = conf / "crawl-urlfilter.txt"
    if (
        older.is_file()
        and older != chosen
        and not any("MY.DOMAIN" in rule.pattern for rule in read_filter(older).rules)
    ):
        # Nutch 1.2's `crawl` read this file, and its separate steps the other. The edited one was in use.
        if chosen is None or [rule.pattern for rule in read_filter(chosen).rules if rule.accept] == ["."]:
            chosen, older = older, chosen or older
        if older != chosen:
            plan.notes.append(f"The URL filter is {chosen.name}. If {older.name} was the one in use, copy it instead.")
    if chosen is None:
        return
    url_filter = read_filter(chosen)
    plan.files[FILTER_FILE] = chosen
    plan.notes += url_filter.warnings
    for rule in url_filter.rules:
        pattern = compile_pattern(rule.pattern)
        if not rule.accept and pattern.fullmatch("?") and not pattern.search("a"):
            message = "this rule rejects every URL with a query, such as job?id=1, on all sites of the region."
            plan.notes.append(Problem(chosen, rule.line, message, warning=True))


def _add_seeds(plan: Plan, homes: list[Path]) -> None:
    places = [home / name for home in homes for name in _SEED_PLACES if (home / name).exists()]
    lists = {
        file: file.relative_to(place if place.is_dir() else place.parent)
        for place in places
        for file in seed_files(place)
    }
    for number, (file, name) in enumerate(lists.items(), 1):
        taken = f"urls/{name}" in plan.files
        plan.files[f"urls/{name.with_name(f'{number}-{name.name}') if taken else name}"] = file
        problems: list[Problem] = []
        for seed in read_seeds(file):
            if not isinstance(seed, Problem):
                plan.metadata_keys.update(seed.metadata)
            elif len(problems) < _PROBLEMS_PER_LIST:
                problems.append(seed)
        plan.notes += problems
    if not lists:
        plan.notes.append("No seed list was found in urls/ or seeds/. Copy yours into the region's urls/.")
