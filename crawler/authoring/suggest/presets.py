"""Recognises the hiring systems that have a preset, by an address."""

import re
from collections import Counter
from collections.abc import Iterable

_BOARD = r"(?P<board>[\w%-][\w.%-]*)"
_PUBLIC = {
    "greenhouse": rf"(?:job-)?boards(?:\.eu)?\.greenhouse\.io/(?:embed/[\w/]+\?(?:[^#]*&)?for=|(?!embed/)){_BOARD}",
    "lever": rf"jobs(?P<europe>\.eu)?\.lever\.co/{_BOARD}",
    "ashby": rf"jobs\.ashbyhq\.com/{_BOARD}",
    "smartrecruiters": rf"(?:jobs|careers)\.smartrecruiters\.com/{_BOARD}",
    "workable": rf"apply\.workable\.com/(?!api/|j/){_BOARD}",
    "workday": r"(?P<board>[\w-]+\.wd\d+\.myworkdayjobs\.com/(?!wday/)(?:[a-z]{2}-[A-Z]{2}/)?[\w-]+)",
}
# For each system: the vendor's domain, and the path of its API.
_APIS = {
    "greenhouse": ("greenhouse.io", rf"/v1/boards/{_BOARD}/jobs"),
    "lever": ("api.lever.co", rf"/v0/postings/{_BOARD}"),
    "ashby": ("ashbyhq.com", rf"/posting-api/job-board/{_BOARD}"),
    "smartrecruiters": ("smartrecruiters.com", rf"/v1/companies/{_BOARD}/postings"),
    "workable": ("workable.com", rf"/api/v\d/(?:widget/)?accounts/{_BOARD}"),
    "workday": (None, r"/wday/cxs/(?P<board>[\w-]+/[\w-]+)/jobs"),
}


def preset_at(url: str) -> dict[str, str] | None:
    """The definition of the board at this address, be it the public page or the API."""
    for name, pattern in _PUBLIC.items():
        if found := re.match(rf"https?://{pattern}", url):
            europe = {"base_url": "https://api.eu.lever.co"} if found.groupdict().get("europe") else {}
            return {"preset": name, "board": found["board"]} | europe
    for name, (vendor, path) in _APIS.items():
        if found := re.match(rf"(?P<origin>https?://[^/?#]+){path}", url):
            elsewhere = {} if vendor and found["origin"].endswith(vendor) else {"base_url": found["origin"]}
            return {"preset": name, "board": found["board"]} | elsewhere
    return None


def preset_among(urls: Iterable[str], at_least: int = 1) -> dict[str, str] | None:
    """The board that most of these addresses belong to, if `at_least` that many do."""
    counts = Counter(tuple(found.items()) for found in map(preset_at, urls) if found)
    return next((dict(board) for board, count in counts.most_common(1) if count >= at_least), None)
