"""URL identity: which URLs are the same page, and which are wanted."""

import fnmatch
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import unquote_plus

from crawler.config.errors import Problem
from crawler.config.normalise import MAX_URL_LENGTH, host_of, is_normal, normalise, origin_of
from crawler.config.origins import Origins
from crawler.config.patterns import compile_pattern, ran_away, time_for
from crawler.config.urlfiles import Rewrite, UrlFilter

__all__ = ["MAX_URL_LENGTH", "Origins", "UrlRules", "filter_reason", "host_of", "normalise", "origin_of"]

SESSION_PARAMS = (
    *("jsessionid", "phpsessid", "aspsessionid*", "asp.net_sessionid", "sessionid", "session_id", "_sessionid"),
    *("sessid", "bv_sessionid", "bv_engineid", "cfid", "cftoken", "oscsid", "zenid"),
)
TRACKING_PARAMS = (
    *("utm_*", "gclid", "gclsrc", "gbraid", "wbraid", "gad_source", "dclid", "fbclid", "msclkid", "yclid", "ttclid"),
    *("twclid", "igshid", "li_fat_id", "mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi", "spm"),
    *("trk", "trkinfo", "trackingid", "tracking_id", "searchid", "search_id", "searchrequesttoken"),
    *("gh_src", "lever-source*", "lever-origin"),
)

_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/?&;]*|/\([A-Z]\([a-z0-9]{24}\)\)(?=/)", re.I)
# Some boards number their ads with `sid`, so only a value that looks like a random token counts as a session.
_SID = re.compile(r"_?sid=(?=.*[a-z])(?=.*\d)[a-z0-9]{20,}", re.I)


class Undecided(str):
    """Why the filter could not judge a URL. It is not requested."""


def filter_reason(rule: str) -> str:
    """Takes what `UrlRules.rejects` gave."""
    return f"rejected by the URL filter: {rule}"


@dataclass(frozen=True)
class UrlRules:
    strip_params: tuple[str, ...] = ()
    keep_params: tuple[str, ...] | None = None
    """Where given, every other parameter is dropped."""
    rewrites: tuple[Rewrite, ...] = ()
    filter: UrlFilter | None = None
    broken: bool = False
    """The region's filter or normaliser file is broken, and so is not applied."""
    learned: tuple[str, ...] = ()
    """Parameters that the crawl has seen not to matter. They are left out of keys only."""

    def clean(self, url: str) -> str | None:
        """The URL to show and to request: normalised, rewritten, and without session and tracking parameters."""
        if self.rewrites or len(url) > MAX_URL_LENGTH or not is_normal(url):
            normal = self._rewritten(url)
            if normal is None:
                return None
            url = _PATH_SESSION.sub("", normal)
        if "?" not in url:
            return url
        base, _, query = url.partition("?")
        drops = _dropper(self.strip_params, self.keep_params)
        kept = [
            pair
            for pair in query.split("&")
            if pair
            and (drop := drops(pair.partition("=")[0])) is not True
            and not (drop is None and _SID.fullmatch(pair))
        ]
        return f"{base}?{'&'.join(kept)}" if kept else base

    def strips(self, name: str) -> bool:
        return bool(_dropper(self.strip_params, self.keep_params)(name))

    def key(self, cleaned_url: str) -> str:
        """What two URLs of one page share. The values of a repeated parameter keep their order."""
        if "&" not in cleaned_url and not self.learned:
            return cleaned_url
        base, mark, query = cleaned_url.partition("?")
        pairs = [pair for pair in query.split("&") if pair.partition("=")[0] not in self.learned]
        return base + mark + "&".join(sorted(pairs, key=lambda pair: pair.partition("=")[0])) if pairs else base

    def rejects(self, cleaned_url: str) -> str | None:
        """Why the region's URL filter refuses this URL, or None."""
        # Nutch would reject every URL for an empty file. That must not take a region's ads out of search.
        if self.filter is None or not self.filter.rules:
            return None
        for rule in self.filter.rules:
            if rule.scope and not f".{host_of(cleaned_url).partition(':')[0]}".endswith(f".{rule.scope}"):
                continue
            try:
                if not compile_pattern(rule.pattern).search(
                    cleaned_url, concurrent=False, timeout=time_for(rule.pattern)
                ):
                    continue
            except TimeoutError:
                return Undecided(
                    Problem(
                        self.filter.file,
                        rule.line,
                        f"the pattern took more than {ran_away(rule.pattern)} s on this URL",
                    )
                )
            return None if rule.accept else str(Problem(self.filter.file, rule.line, f"-{rule.pattern}"))
        return str(Problem(self.filter.file, self.filter.rules[-1].line, "no rule matched, and that rejects a URL"))

    def rules_out(self, cleaned_url: str) -> str | None:
        """As `rejects`, but a pattern that runs out of time is no ground to take an ad out of search."""
        reason = self.rejects(cleaned_url)
        return None if isinstance(reason, Undecided) else reason

    @cached_property
    def fingerprint(self) -> str:
        """Changes when a rule does, but not with comments or the place of the files."""
        rules = self.filter and [(rule.accept, rule.pattern, rule.scope) for rule in self.filter.rules]
        rewrites = [(rewrite.pattern, rewrite.replacement) for rewrite in self.rewrites]
        state = (SESSION_PARAMS, TRACKING_PARAMS, self.strip_params, self.keep_params, rewrites, rules)
        return hashlib.sha256(ascii(state + self.learned).encode()).hexdigest()[:16]

    def _rewritten(self, url: str) -> str | None:
        normal = normalise(url)
        if normal is None or not self.rewrites:
            return normal
        for rewrite in self.rewrites:
            try:
                normal = compile_pattern(rewrite.pattern).sub(
                    rewrite.replacement, normal, concurrent=False, timeout=time_for(rewrite.pattern)
                )
            except TimeoutError:
                ran_away(rewrite.pattern)
                return None
            if len(normal) > MAX_URL_LENGTH:
                return None
        return normalise(normal)


@lru_cache(maxsize=256)
def _dropper(strip: tuple[str, ...], keep: tuple[str, ...] | None) -> Callable[[str], bool | None]:
    """Tells by a parameter's name whether it is dropped; None means that its value decides."""

    def among(name: str, patterns: tuple[str, ...]) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern.lower().replace("[", "[[]")) for pattern in patterns)

    @lru_cache(maxsize=4096)
    def drops(written: str) -> bool | None:
        name = unquote_plus(written).lower()
        if keep is not None:
            return not among(name, keep) or among(name, strip)
        if among(name, strip + SESSION_PARAMS + TRACKING_PARAMS):
            return True
        return None if name in ("sid", "_sid") else False

    return drops
