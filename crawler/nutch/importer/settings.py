"""Turns Nutch's properties into the keys of region.yaml and of the site `seeds`."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from crawler.config.errors import BrokenFile, Problem
from crawler.config.patterns import compile_pattern
from crawler.config.regions import site_from_mapping
from crawler.config.site_file import SEEDS
from crawler.nutch.importer.properties import Property

_AGENT = tuple(f"http.agent.{part}" for part in ("name", "version", "description", "url", "email"))
_UNITS = (("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1))
_REASONS = {
    "http.robots.*": "robots.txt is always obeyed, under the first word of user_agent",
    "http.redirect.max": "redirects within a site's origins are followed at once",
    "http.proxy.*": "write a proxy's login as proxy: http://USER:${PASSWORD}@HOST:PORT in the site",
    "fetcher.server.min.delay": "delay holds for any number of connections",
    "fetcher.*.crawl.delay": "Crawl-delay is always obeyed",
    "fetcher.threads.*": "all hosts are fetched side by side; connections limits each",
    "fetcher.timelimit.mins": "budget and background in region.yaml limit each step",
    "fetcher.parse": "pages are always parsed as they are fetched",
    "fetcher.store.content": "pages are always stored",
    "generate.*": "each host gets as many URLs as its pace allows in a cycle",
    "db.fetch.interval.max": "recheck is the longest interval",
    "db.fetch.schedule.*": "recheck sets the schedule",
    "db.fetch.retry.max": "a failing URL is retried with a growing wait",
    "db.ignore.internal.links": "links within a site are always followed and kept",
    "db.ignore.external.*": "only a site's own origins are fetched; list others under hosts in the site",
    "db.signature.*": "changes and copies are told by the extracted fields",
    "parser.character.encoding.default": "the encoding is detected; encoding in a site forces one",
    "plugin.*": "there are no plugins; of the URL filters, only the regex one is read",
    "solr.*": "set FRESHCRAWL_SOLR_URL to use your own Solr",
}


class Settings:
    """`region` and `seeds` hold the keys; `left_out()` names each property of the user's that is in neither."""

    def __init__(self, properties: Mapping[str, Property], own: Mapping[str, Property]) -> None:
        # Nutch's defaults, so that a crawl gets no faster for having moved.
        self.region: dict[str, object] = {"delay": "5s", "connections": 1}
        self.seeds: dict[str, object] = {"recheck": "30d"}
        self.notes: list[Problem] = []
        self._properties = properties
        self._own = own
        self._carried: set[str] = set()
        self._reasons: dict[str, str] = {}
        self._identity()
        self._pace()
        self._scope()

    def value(self, name: str) -> str:
        return self._properties[name].value if name in self._properties else ""

    def take(self, name: str) -> str:
        self._carried.add(name)
        return self.value(name)

    def uses_plugin(self, plugin: str) -> bool:
        try:
            return bool(compile_pattern(self.value("plugin.includes") or ".*").fullmatch(plugin, timeout=1))
        except (ValueError, TimeoutError):
            return True

    def left_out(self) -> list[Problem]:
        problems = []
        for name, one in self._own.items():
            if name not in self._carried:
                usual = next((why for pattern, why in _REASONS.items() if fnmatchcase(name, pattern)), None)
                why = self._reasons.get(name) or usual or "there is no such setting"
                problems.append(Problem(one.file, one.line, f"{name} is not carried over: {why}."))
        return problems

    def _set(self, target: dict[str, object], key: str, value: object, *names: str) -> None:
        """Only a value that a site file would accept."""
        if "${" in str(value):
            self._reasons |= dict.fromkeys(names, "it refers to a property that is not set")
            return
        try:
            site_from_mapping(SEEDS, {key: value}, variables={})
        except BrokenFile as error:
            self._reasons |= dict.fromkeys(names, error.problems[0].message.rstrip("."))
        else:
            target[key] = value
            self._carried.update(names)

    def _number(self, name: str) -> float | None:
        if re.fullmatch(r"[+-]?(\d{1,15}\.?\d*|\.\d+)[fFdD]?", self.value(name)):
            return float(self.value(name).rstrip("fFdD"))
        self._reasons[name] = "its value is not a number"
        return None

    def _duration(self, target: dict[str, object], key: str, name: str, milliseconds: int) -> None:
        if (number := self._number(name)) is not None:
            total = round(number * milliseconds)
            unit, size = next((unit, size) for unit, size in _UNITS if total % size == 0)
            self._set(target, key, f"{total // size}{unit}" if total else 0, name)

    def _identity(self) -> None:
        name, version, *details = (" ".join(self.value(part).split()) for part in _AGENT)
        if name:
            version = version if "http.agent.version" in self._own else ""
            about = "; ".join(filter(None, details))
            agent = name + (f"/{version}" if version else "") + (f" ({about})" if about else "")
            self._set(self.region, "user_agent", agent, *_AGENT)
        else:
            self._reasons |= dict.fromkeys(_AGENT, "http.agent.name is empty")
        if host := self.value("http.proxy.host"):
            proxy = f"http://{host}:{self.value('http.proxy.port') or 8080}"
            self._set(self.seeds, "proxy", proxy, "http.proxy.host", "http.proxy.port")
        for name, header in (("http.accept.language", "Accept-Language"), ("http.accept", "Accept")):
            if name in self._own:
                headers = self.seeds.get("headers")
                given = {**(headers if isinstance(headers, dict) else {}), header: self.value(name)}
                self._set(self.seeds, "headers", given, name)

    def _pace(self) -> None:
        self._duration(self.region, "delay", "fetcher.server.delay", 1000)
        for name in sorted(("fetcher.threads.per.host", "fetcher.threads.per.queue"), key=self._own.__contains__):
            if (threads := self._number(name)) is not None:
                self._set(self.region, "connections", int(threads), name)
        if "http.timeout" in self._own:
            self._duration(self.region, "timeout", "http.timeout", 1)
        for name, unit in (("db.default.fetch.interval", 86_400_000), ("db.fetch.interval.default", 1000)):
            if name in self._own:
                self._duration(self.region, "recheck", name, unit)
        if "recheck" in self.region:
            del self.seeds["recheck"]
        else:
            self._duration(self.seeds, "recheck", "db.fetch.interval.default", 1000)

    def _scope(self) -> None:
        name = "http.content.limit"
        if name in self._own and (limit := self._number(name)) is not None:
            if limit < 0:
                self._reasons[name] = "there is always a limit; max_size is 10MB unless you set it"
            else:
                self._set(self.region, "max_size", int(limit), name)
            if 0 < limit < 2**20:
                message = "a page larger than max_size is refused, where Nutch cut it short. Consider raising it."
                self.notes.append(Problem(self._own[name].file, self._own[name].line, message, warning=True))
        if self.value("db.ignore.external.links").lower() == "true":
            self._carried.add("db.ignore.external.links")
        if "scoring.depth.max" in self._own and (depth := self._number("scoring.depth.max")) is not None:
            self._set(self.seeds, "depth", int(depth), "scoring.depth.max")
        if self.take("db.update.additions.allowed").lower() == "false":
            self.seeds["depth"] = 1
