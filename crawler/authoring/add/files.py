"""Names the new sites and writes their files. A file says which row it came from, so a rerun passes over that row."""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlsplit

import yaml

from crawler.authoring.add.search import Found, Status
from crawler.authoring.add.sheet import Row
from crawler.authoring.suggest.presets import preset_at
from crawler.config.errors import FreshcrawlError, describe_faults
from crawler.config.phrases import one_line
from crawler.config.reader import VARIABLE
from crawler.config.region import Region
from crawler.config.site import WAITING, Site
from crawler.config.site_file import SEEDS

SETTINGS = {"scan": "auto", "repair": "auto", "unlisted": "3d"}
_ORIGIN = "# Added from "
_REVIEW = "# To review: "
_COMMON_LABELS = re.compile(r"^(?:(?:www\d?|jobs?|careers?|recruit\w*|apply)\.)+(?=.+\.)")


@dataclass(frozen=True)
class Outcome:
    url: str
    name: str | None
    """None if no file stands for the row."""
    status: Status
    reason: str


class SiteFiles:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._taken = {name.casefold() for name in (*region.sites, *region.broken_sites, SEEDS)}
        self._lists = {site.starts: name for name, site in region.sites.items() if site.frontpage}
        self._by_address: dict[str, tuple[str, str | None]] = {}
        for name, site in region.sites.items():
            self._by_address |= {start.url: (name, None) for start in site.starts if site.frontpage}
        for file in sorted((region.folder / "crawl").glob("website.*.yaml")):
            lines = file.read_bytes()[:8000].decode("utf-8-sig", "replace").splitlines() if file.is_file() else []
            notes = {mark: line[len(mark) :] for line in lines for mark in (_ORIGIN, _REVIEW) if line.startswith(mark)}
            if _ORIGIN in notes:
                self._by_address[notes[_ORIGIN].strip()] = (file.stem.removeprefix("website."), notes.get(_REVIEW))

    def done_before(self, row: Row) -> Outcome | None:
        name, doubt = self._by_address.get(row.address(), ("", None))
        if name in self._region.broken_sites:
            faults = describe_faults(self._region.broken_sites[name])
            return Outcome(row.url, name, "review", one_line(f"its file is broken: {faults}"))
        if name not in self._region.sites:
            return None
        if self._region.sites[name].enabled:
            return Outcome(row.url, name, "ready", "it was there already")
        return Outcome(row.url, name, "review", doubt or "it was there already, with `enabled: false`")

    def reserve(self, row: Row) -> str:
        """A name that the row gives is used as it is, or not at all."""
        if row.name:
            name = row.name if re.fullmatch(r"\w[\w.-]{0,59}", row.name) else _slug(row.name)
            if not name or name.casefold() in self._taken:
                fault = f'another site is called "{name}"' if name else "the name has no letter or digit"
                raise FreshcrawlError(f"{fault}. Give this row another name")
        else:
            name = stem = _slug(row.company) or _slug(_owner(row.address())) or "site"
            number = 1
            while name.casefold() in self._taken:
                name = f"{stem}-{(number := number + 1)}"
        self._taken.add(name.casefold())
        return name

    def write(self, row: Row, name: str, found: Found, site: Site) -> Outcome:
        if other := self._lists.get(site.starts):
            status = found.status if self._region.sites.get(other, site).enabled else "review"
            return Outcome(row.url, other, status, f"its jobs are those of the site {other}")
        _create(self._region.folder / "crawl" / f"website.{name}.yaml", _text(row, found))
        self._lists[site.starts] = name
        return Outcome(row.url, name, found.status, one_line(found.reason))


def _slug(text: str) -> str:
    letters = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", letters)).strip("-")[:60].rstrip("-")


def _owner(url: str) -> str:
    if preset := preset_at(url):
        return re.split(r"[./]", re.sub(r"^https?://", "", str(preset["board"])))[0]
    parts = urlsplit(url)
    host = _COMMON_LABELS.sub("", parts.hostname or "")
    return parts.netloc if re.fullmatch(r"[\d.]+|.*:.*", host) else host.partition(".")[0]


def _text(row: Row, found: Found) -> str:
    assert found.definition
    notes = [_ORIGIN + row.address()]
    keys: dict[str, object] = {}
    if found.status == "review":
        notes += [_REVIEW + one_line(found.reason), "# Try it with `freshcrawl preview`, then remove `enabled: false`."]
        keys["enabled"] = False
    if WAITING in str(found.definition.get("frontpage")):
        notes.append("# It has had no ad to learn from. The cycle that meets the first one works out the selectors.")
    if row.company:
        keys["company"] = VARIABLE.sub(lambda variable: f"${variable[0]}", row.company)
    keys |= found.definition | SETTINGS
    return "\n".join([*notes, yaml.safe_dump(keys, allow_unicode=True, sort_keys=False, width=1000)])


def _create(file: Path, text: str) -> None:
    """Whole or not at all, since a cycle may read it at any moment; and never in place of another."""
    try:
        file.parent.mkdir(exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, prefix=".add-") as draft:
            draft.write(text)
            draft.flush()
            os.chmod(draft.name, file.parent.stat().st_mode & 0o666)
            os.link(draft.name, file)
    except OSError as error:
        raise FreshcrawlError(f"cannot write {file.name}: {error.strerror}") from None
