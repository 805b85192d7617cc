"""`session`, through the network steps."""

import json
from datetime import timedelta
from secrets import token_urlsafe
from urllib.parse import parse_qsl, quote

import pytest

from crawler.demo.server import Reply
from tests.support.lifecycle import CRAWL, DAY, everything_stored, live_urls
from tests.support.operations import findings_of
from tests.support.web import redirect

PASSWORD = "correct horse & battery"
FORM = '<h1>Log in</h1><form><input name="csrf" value="{}"><input type="password" name="pw"></form>'


class Members:
    """A board behind a login form. A session lasts for so many requests."""

    def __init__(self, web, lapsed=None, lasts=1000):
        self.web, self.lasts, self.lapsed = web, lasts, lapsed or redirect("/login")
        self.password, self.left, self.tokens, self.tries = PASSWORD, {}, [], 0
        web.routes |= {"/login": self._login, "/home": "Welcome", "*": self._page}
        self.urls = {f"{web.origin}/job/{number}" for number in range(6)}

    def _login(self, hit):
        if hit.method == "POST":
            self.tries += 1
            sent = dict(parse_qsl(hit.body.decode()))
            if sent["pw"] == self.password and sent["csrf"] in self.tokens:
                self.left[session := token_urlsafe()] = self.lasts
                return Reply(status=302, headers={"Location": "/home", "Set-Cookie": f"sid={session}"})
        self.tokens.append(f"{token_urlsafe()}+/=")
        return FORM.format(self.tokens[-1])

    def _page(self, hit):
        session = hit.headers.get("Cookie", "").removeprefix("sid=")
        if self.left.get(session, 0) <= 0:
            return self.lapsed
        self.left[session] -= 1
        if hit.path.startswith("/job/"):
            return f"<h1>Trade {hit.path[5:]}</h1><p>Good work.</p><i>{self.tokens[-1]}</i>"
        query = dict(parse_qsl(hit.path.partition("?")[2]))
        if query["t"] not in self.tokens:
            return Reply(status=400)
        page = int(query.get("page", 0))
        rows = "".join(f'<li><a href="/job/{number}">Trade</a></li>' for number in (2 * page, 2 * page + 1))
        return rows + f'<a rel="next" href="/jobs?page={page + 1}&t={quote(query["t"], safe="")}">Next</a>' * (page < 2)

    def definition(self):
        login = f"{self.web.origin}/login"
        return {
            "session": [
                {"url": login, "take": {"csrf": "input[name=csrf]::attr(value)"}},
                {"url": login, "form": {"csrf": "{csrf}", "user": "feed", "pw": "${PW}"}},
            ],
            "start": f"{self.web.origin}/jobs?t={{csrf}}",
            "connections": 1,
            "frontpage": {"items": "li", "next": "a[rel=next]"},
            "linkpage": {"fields": {"title": "h1", "description": "p"}},
        }


@pytest.fixture
def region(project, monkeypatch):
    monkeypatch.setenv("PW", PASSWORD)
    return project.region()


def test_a_session_is_renewed_for_lists_and_ads_and_nothing_stored_holds_its_values(project, region, make_web):
    lapses = [redirect("/login"), Reply(status=401), FORM, '{"error": "Session has expired"}']
    boards = [Members(make_web(), lapsed, lasts=2) for lapsed in lapses]
    for number, board in enumerate(boards):
        region.add_site(f"members{number}", board.definition())
    assert not region.run_cycle(*CRAWL).problems
    assert live_urls(project) == {url for board in boards for url in board.urls}
    assert [board.tries for board in boards] == [5] * 4
    stored, secrets = everything_stored(project), [one for board in boards for one in (*board.left, *board.tokens)]
    assert [secret for secret in ("battery", *secrets) if secret[:20] in stored] == []


def test_a_wrong_password_is_tried_at_a_slowing_pace_and_reported(project, region, web, monkeypatch):
    board = Members(web)
    region.add_site("members", board.definition())
    region.run_cycle(*CRAWL)
    board.password, board.tries, tried_at = "another", 0, []
    project.move_clock(DAY)
    for minute in range(0, 70, 10):
        before = board.tries
        region.run_cycle("frontpage", "generate", "fetch", after=timedelta(minutes=10))
        tried_at += [minute] * (board.tries - before)
    assert tried_at[:3] == [0, 10, 20] and len(tried_at) == 4 and tried_at[3] >= 40
    assert "answers with the login form again" in findings_of(project, "members")["session"]
    assert live_urls(project) == board.urls and "battery" not in everything_stored(project)

    monkeypatch.setenv("PW", "another")
    region.run_cycle(*CRAWL, after=timedelta(minutes=15))
    assert "session" not in findings_of(project, "members")


def test_a_login_that_fails_in_silence_is_noticed_at_the_list(project, region, web):
    web.routes |= {"/in": "{}", "/jobs": Reply(status=401)}
    session = {"url": f"{web.origin}/in", "json": {"pw": "${PW}"}}
    region.add_site("api", {"session": session, "start": f"{web.origin}/jobs", "frontpage": {"items": "json:jobs"}})
    for _ in range(3):
        region.run_cycle("frontpage")
    assert web.paths.count("/in") == 1 and "still answers with HTTP 401" in findings_of(project, "api")["session"]


def test_taken_values_reach_headers_and_bodies_and_one_forbidden_ad_is_no_failed_login(project, region, web):
    def guarded(reply):
        def answer(hit):
            is_known = hit.headers["Authorization"] == "Bearer tok-en-123" and hit.headers["X-XSRF"] == "a=b"
            return reply(json.loads(hit.body)) if is_known else Reply(status=401)

        return answer

    web.routes |= {
        "/": Reply(
            '<script>var c = {"portal": "77"}</script>', 200, {"X-Token": "tok-en-123", "Set-Cookie": "x=a%3Db"}
        ),
        "/jobs": guarded(lambda body: json.dumps([{"id": n, "url": f"/{body['portal']}/{n}"} for n in range(4)])),
        "/ad": guarded(lambda body: json.dumps({"title": f"Trade {body['id']}"}) if body["id"] else Reply(status=403)),
    }
    take = {"token": {"header": "X-Token"}, "xsrf": {"cookie": "x"}, "portal": {"re": r'"portal": "(\d+)"'}}
    definition = {
        "session": {"url": web.origin, "take": take},
        "headers": {"Authorization": "Bearer {token}", "X-XSRF": "{xsrf}"},
        "start": {"url": f"{web.origin}/jobs", "json": {"portal": "{portal}"}},
        "connections": 1,
        "frontpage": {"items": "json:@", "fetch": {"url": f"{web.origin}/ad", "json": {"id": "json:id"}}},
        "linkpage": {"fields": {"title": "json:title"}},
    }
    region.add_site("api", definition)
    region.run_cycle(*CRAWL)
    assert live_urls(project) == {f"{web.origin}/77/{number}" for number in (1, 2, 3)}
    assert web.paths.count("/") <= 3 and not project.sql("SELECT 1 FROM failed_logins")
    assert "Authorization" not in web.hits[1].headers
