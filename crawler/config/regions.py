"""Finds the regions of a home, and loads them."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crawler.config.deferred import Deferred
from crawler.config.errors import BrokenFile, Problem, UsageError
from crawler.config.home import Home
from crawler.config.reader import suggestion
from crawler.config.region import Region
from crawler.config.region_file import read_settings
from crawler.config.stamps import Stamp, Stamper, UsedVariables
from crawler.config.yamlfile import from_python, read_yaml

if TYPE_CHECKING:
    from crawler.config.site import Site
    from crawler.config.site_file import RegionDefaults
    from crawler.config.urls import UrlRules

FILTER_FILE = "conf/regex-urlfilter.txt"
NORMALISER_FILE = "conf/regex-normalize.xml"
SHARED = "_shared"
"""The folder of the sites that serve several regions."""
REGION_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
"""Safe within a Solr collection's name and a DAG id."""

_SITE_FILE = re.compile(r"website\.(.*)\.ya?ml", re.IGNORECASE)
_SITE_NAME = re.compile(r"\w[\w.-]{0,99}")


def region_folders(home: Home) -> list[Path]:
    """The folders that are meant as regions, whether or not their names are valid codes."""
    if not home.regions.is_dir():
        return []
    return sorted(path for path in home.regions.iterdir() if path.is_dir() and not path.name.startswith((".", "_")))


def region_codes(home: Home) -> list[str]:
    return [folder.name for folder in region_folders(home) if REGION_CODE.fullmatch(folder.name)]


def load_settings(home: Home, code: str) -> Region:
    """A region with no sites, from its region.yaml alone."""
    return read_settings(_folder(home, code), home.variables())[0]


def load_region(home: Home, code: str, known: Mapping[str, Stamp] | None = None) -> Region:
    """A region with its sites. Only a broken region.yaml raises; other faults are part of the result.

    `known` are the stamps of sound sites. One that still holds has its file read only when the site is asked for.
    """
    from crawler.config.site_file import SEEDS, RegionDefaults, implicit_seeds_site, read_site

    variables = home.variables()
    region, defaults = read_settings(_folder(home, code), variables)
    problems = list(region.problems)
    around = RegionDefaults(variables, region.folder, defaults, _url_rules(region.folder, problems))
    around_shared = replace(around, folder=home.regions / SHARED, defaults={**defaults, "shared": True})
    folders = [home.regions / SHARED, region.folder] if region.shared else [region.folder]
    found = [_site_files(folder, problems) for folder in folders]
    files = found[0] | found[-1]
    stamper = Stamper(folders, {file for named in found for its in named.values() for file in its}, variables)

    def read(name: str, values: Mapping[str, str]) -> "tuple[Site, tuple[Problem, ...]]":
        file, *others = map(Path, files[name])
        if others:
            raise BrokenFile([Problem(others[0], 1, f"{file.name} defines this site too. Keep one of them.")])
        its = around if name in found[-1] else around_shared
        return read_site(name, file, read_yaml(file), replace(its, variables=values))

    def read_later(name: str) -> "Site | None":
        with suppress(BrokenFile):
            return sites.get(name) or read(name, variables)[0]
        return None

    sites, broken, stamps, unread = {}, {}, {}, []
    for name, (file, *others) in files.items():
        if known and name in known and not others and (stamp := stamper.renewed(file, known[name])):
            unread.append(name)
            if stamp is not known[name]:
                stamps[name] = stamp
            continue
        times, content, used = stamper.times(file), stamper.content(file), UsedVariables(variables)
        try:
            sites[name], warnings = read(name, used)
        except BrokenFile as error:
            broken[name] = error.problems
        else:
            problems += warnings
            stamps[name] = Stamp(times, content, stamper.variables(used.names, dict(sites[name].secrets.values)))
    if SEEDS not in sites and SEEDS not in unread:
        implicit = implicit_seeds_site(around)
        # While its own file is broken, the site must not be crawled at a pace or depth that its owner did not choose.
        sites[SEEDS] = replace(implicit, enabled=False) if SEEDS in broken else implicit
    every = Deferred([*unread, *sites], read_later) if known else sites
    return replace(region, sites=every, read=tuple(sites), stamps=stamps, broken_sites=broken, problems=tuple(problems))


def site_defaults(home: Home, code: str) -> "RegionDefaults":
    """What a site of this region would start from."""
    from crawler.config.site_file import RegionDefaults

    region, defaults = read_settings(_folder(home, code), variables := home.variables())
    return RegionDefaults(variables, region.folder, defaults, _url_rules(region.folder, []))


def site_file(region: Region, name: str) -> Path | None:
    """Also of a site whose file is broken."""
    if site := region.sites.get(name):
        return site.file
    folders = [region.folder, *([region.folder.parent / SHARED] if region.shared else [])]
    return next((Path(files[0]) for folder in folders if (files := _site_files(folder, []).get(name))), None)


def named_site(region: Region, name: str) -> "Site":
    if name in region.broken_sites:
        raise BrokenFile(region.broken_sites[name])
    if name not in region.sites:
        known = sorted({*region.sites, *region.broken_sites})
        raise UsageError(f'Region {region.code} has no site "{name}". {suggestion(name, known)}')
    return region.sites[name]


def site_from_mapping(
    name: str, mapping: Mapping[str, object], folder: Path | None = None, variables: Mapping[str, str] | None = None
) -> "Site":
    """A site from what its file would hold. `folder` is the region's, for a site that names other files."""
    from crawler.config.site_file import RegionDefaults, read_site

    around = RegionDefaults(Home.from_environment().variables() if variables is None else variables, folder)
    return read_site(name, None, from_python(mapping, Path(f"website.{name}.yaml")), around)[0]


def no_such_region(region: str, known: Iterable[str]) -> UsageError:
    return UsageError(f"There is no region {region!r}. The regions are: {', '.join(sorted(known)) or 'none yet'}.")


def no_regions(home: Home) -> UsageError:
    return UsageError(f"There are no regions in {home.regions}. Run `freshcrawl init`, or set FRESHCRAWL_REGIONS.")


def _folder(home: Home, code: str) -> Path:
    if REGION_CODE.fullmatch(code) and (home.regions / code).is_dir():
        return home.regions / code
    if code in (folder.name for folder in region_folders(home)):
        message = "a region's folder is named with up to 40 English letters, digits, _ and -, such as hk. Rename it."
        raise BrokenFile([Problem(home.regions / code / "region.yaml", 1, message)])
    if codes := region_codes(home):
        raise UsageError(f'There is no region "{code}" in {home.regions}. {suggestion(code, codes)}')
    raise no_regions(home)


def _site_files(folder: Path, problems: list[Problem]) -> dict[str, list[str]]:
    """As text, since thousands of Paths would cost each task more than looking at the files does."""
    files: dict[str, list[str]] = {}
    for where, in_place in ((str(folder / "crawl"), True), (str(folder), False)):
        for name in sorted(os.listdir(where)) if os.path.isdir(where) else ():
            found, path = _SITE_FILE.fullmatch(name), f"{where}{os.sep}{name}"
            if found and not _SITE_NAME.fullmatch(found[1]):
                message = "a site's name holds only letters, digits, _ . and -. Rename the file."
                problems.append(Problem(Path(path), 1, message))
            elif found and in_place:
                files.setdefault(found[1], []).append(path)
            elif found or (in_place and re.fullmatch(r"[^._].*\.ya?ml(\.txt)?", name, re.IGNORECASE)):
                message = "this file is not read. A site is crawl/website.NAME.yaml."
                problems.append(Problem(Path(path), 1, message, warning=True))
    return files


def _url_rules(folder: Path, problems: list[Problem]) -> "UrlRules":
    from crawler.config.urlfiles import read_filter, read_rewrites
    from crawler.config.urls import UrlRules

    rules = UrlRules()
    for name in (FILTER_FILE, NORMALISER_FILE):
        if not (folder / name).exists():
            continue
        try:
            if name == FILTER_FILE:
                url_filter = read_filter(folder / name)
                problems += url_filter.warnings
                rules = replace(rules, filter=url_filter)
            else:
                rules = replace(rules, rewrites=read_rewrites(folder / name))
        except BrokenFile as error:
            problems += error.problems
            rules = replace(rules, broken=True)
    return rules
