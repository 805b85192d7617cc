"""The two commands against a board on loopback, with no other server."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from crawler.authoring.saved import check_saved
from crawler.config.home import Home
from crawler.config.regions import load_region

TITLES = ["Welder [/b]", "Senior Accountant", "Bus Driver"]
SECRET = "s3cr3t/key"
DEFINITION = """\
start: {url}/jobs?key=${{BOARD_KEY}}
delay: 0
frontpage:
  items: li.job
  link: a
linkpage:
  fields:
    title: h1
    salary: [.pay, .wage]
    description: "#text"
"""


class Board(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        path = self.path.partition("?")[0]
        if path == "/jobs":
            rows = (
                f"<li class=job><a href=/job/{n}>{title}</a><i class=city>Perth</i>" for n, title in enumerate(TITLES)
            )
            body = f"<a href='{self.path}'>Reload</a><ul>{''.join(rows)}</ul>"
        elif path.startswith("/job/"):
            title = TITLES[int(path[-1])]
            body = f"<h1>{title}</h1><div id=text><p>We need a {title} to start soon.<p>Key {SECRET}</div>"
        else:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Set-Cookie", "session=c00kie")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def board():
    with ThreadingHTTPServer(("127.0.0.1", 0), Board) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def definition(tmp_path, board, monkeypatch):
    file = tmp_path / "regions/au/crawl/website.board.yaml"
    file.parent.mkdir(parents=True)
    (tmp_path / "regions/au/region.yaml").write_text("country: AU\n")
    file.write_text(DEFINITION.format(url=board.url))
    monkeypatch.setenv("FRESHCRAWL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FRESHCRAWL_REGIONS", str(tmp_path / "regions"))
    monkeypatch.setenv("BOARD_KEY", SECRET)
    return file


def freshcrawl(*arguments, code=0):
    command = [sys.executable, "-m", "crawler", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ, timeout=60, check=False)
    assert done.returncode == code, done.stderr
    return done


def saved_problems():
    region = load_region(Home.from_environment(), "au")
    return check_saved(region, region.sites["board"])


def test_what_suggest_prints_is_a_definition_that_preview_can_run(board, definition):
    definition.write_text(freshcrawl("suggest", f"{board.url}/jobs").stdout + "delay: 0\n")
    assert board.paths[0] == "/robots.txt"
    before = sorted(definition.parents[3].rglob("*"))
    ads = json.loads(freshcrawl("preview", "au", "board", "--json", "--ads", 2).stdout)["ads"]
    assert [(ad["title"], ad["outcome"]) for ad in ads] == list(zip(TITLES, ["ok", "ok", "listed"], strict=True))
    assert ads[1]["fields"]["description"].startswith("We need a Senior Accountant")
    assert ads[2]["fields"]["location"] == "Perth"
    assert sorted(definition.parents[3].rglob("*")) == before


def test_saved_pages_guard_a_definition_offline_and_hold_no_secret(board, definition, monkeypatch):
    shown = freshcrawl("preview", "au", "board", "--save").stdout
    assert "Welder [/b]" in shown
    assert "tried linkpage `.pay` or `.wage`, the page's JobPosting" in shown
    folder = definition.with_suffix(".saved")
    kept = shown + "".join(file.read_text() for file in folder.iterdir())
    assert "s3cr3t" not in kept
    assert "c00kie" not in kept

    requests = len(board.paths)
    monkeypatch.setenv("BOARD_KEY", "another-key")
    good = definition.read_text()
    definition.write_text(good + "    extra: p\n")
    assert saved_problems() == []
    definition.write_text(good.replace("title: h1", "title: p"))
    assert {(problem.file, problem.line) for problem in saved_problems()} == {(definition, 8)}
    definition.write_text(good.replace("li.job", "li.ad"))
    (problem,) = saved_problems()
    assert (problem.line, "`li.ad` matches nothing" in problem.message) == (4, True)
    (folder / "ad-1.html").unlink()
    assert "ad-1.html" in saved_problems()[0].message
    assert len(board.paths) == requests


def test_files_are_read_without_any_request(board, definition, tmp_path):
    file = tmp_path / "page.html"
    file.write_bytes("<meta charset=gbk><h1>会计</h1><p id=text>记账".encode("gbk"))
    (ad,) = json.loads(freshcrawl("preview", "au", "board", "--file", file, "--json").stdout)["ads"]
    assert ad["fields"] == {"title": "会计", "description": "记账"}
    file.write_text("".join(f"<p class=job><a href=job/{n}>{title}</a>" for n, title in enumerate(TITLES)))
    found = json.loads(freshcrawl("suggest", file, "--url", f"{board.url}/all", "--json").stdout)
    assert found["ads"] == [{"url": f"{board.url}/job/{n}", "title": title} for n, title in enumerate(TITLES)]
    assert "No such file" in freshcrawl("suggest", tmp_path / "none.html", code=2).stderr
    assert board.paths == []


def test_a_list_that_cannot_be_fetched_is_reported_and_not_saved(board, definition):
    definition.write_text(definition.read_text().replace("/jobs", "/moved"))
    assert "status 404" in freshcrawl("preview", "au", "board", "--save", code=1).stdout
    assert not definition.with_suffix(".saved").exists()
