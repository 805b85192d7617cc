"""Signs that a board takes us for a visitor who has not logged in."""

import re
from urllib.parse import unquote, urlsplit

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction import signs
from crawler.extraction.document import Document
from crawler.extraction.limits import Unreadable
from crawler.extraction.records import Page
from crawler.extraction.rules import holds
from crawler.extraction.selectors import Scope

_STATUSES = (401, 403, 419, 440)
"""419 and 440 are what Laravel and IIS answer when a session has expired."""
_LOGIN_PATH = re.compile(r"\b(?:log[_-]?[io]n|sign[_-]?in|sso|authorize|session[_-]?(?:expired|timeout))\b", re.I)
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.I)
_LOGGED_IN = re.compile(r"\b(?:log|sign)[ _-]?(?:out|off)\b|退出|登出", re.I)
_SAYS_SO = re.compile(
    r"""(?:session|token)\W+(?:\w+\ ){0,2}(?:expired|invalid|timed\ out)
    |(?:invalid|expired)\W(?:\w+\W)?(?:session|token)
    |unauthori[sz]ed|unauthenticated|not\ logged\ in|log\ ?in\ required|please\ (?:log|sign)\ ?in
    |未登[录錄入]|[请請](?:先|重新)?登[录錄入]|登[录錄入].{0,2}(?:过期|過期|失效)""",
    re.I | re.X,
)
_SHORT = 300


def is_login_url(site: Site, url: str) -> bool:
    path = re.sub(r"^[^/]*//[^/]*|[?#].*", "", url)
    own = (urlsplit(step.request.url).path for step in site.session if step.request.body)
    return bool(_LOGIN_PATH.search(path)) or (path != "/" and path in own)


def lapse(site: Site, asked: str, page: Page, redirected: bool) -> str | None:
    """What shows that the session has lapsed, if anything does."""
    if page.status in _STATUSES:
        return f"HTTP {page.status}"
    landed = page.header("Location") if 300 <= page.status < 400 else page.url if redirected else None
    if landed and is_login_url(site, landed) and not is_login_url(site, asked):
        return "a redirect to a login page"
    if page.status not in (200, 400):
        return None
    blocked = tuple(rule for block in (site.frontpage, site.linkpage) if block for rule in block.blocked)
    has_password = _PASSWORD_FIELD.search(page.body)
    if not (blocked or has_password or len(page.body) < _SHORT):
        return None
    try:
        document = Document(page, site.encoding)
        if len(page.body) < _SHORT and (said := _SAYS_SO.search(document.text)):
            return f'"{said[0]}"'
        if has_password and not _LOGGED_IN.search(document.text) and (signs.find_wall(document) or [""])[0] == "login":
            return "a login page"
        return "a page that `blocked` matches" if holds(blocked, Scope(document)) else None
    except Unreadable:
        return None


def asks_again(site: Site, request: Request, page: Page) -> bool:
    """Whether the reply to a request has a password field that the request had filled in."""
    if not request.body or not _PASSWORD_FIELD.search(page.body):
        return False
    try:
        document = Document(page, site.encoding)
        names = [field.attrs.sget("name") for field in document.html.css('input[type="password" i]')]
    except Unreadable:
        return False
    sent = re.findall(r"(?:^|&)([^&=]+)=", unquote(request.body.decode("latin-1")))
    return any(name in sent for name in names) and not _LOGGED_IN.search(document.text)
