"""Three regions on servers of their own, and what their boards hold, for a test that injects faults."""

import os
import random
import threading
import time
from contextlib import contextmanager, suppress
from datetime import timedelta

import psutil

from crawler.config.errors import FreshcrawlError
from crawler.demo.server import Reply
from crawler.stack import processes
from crawler.steps.order import STEPS
from tests.support.partner import written
from tests.support.project import Project
from tests.support.stack import eventually

SEED = int(os.environ.get("CHAOS_SEED") or 1)
CYCLES_TO_RECOVER = 3

SPIDER = """
import scrapy

class Jobs(scrapy.Spider):
    name = "jobs"
    start_urls = [{start!r}]

    def parse(self, response):
        yield from response.follow_all(css="li.job a", callback=self.parse_job)
        yield from response.follow_all(css="a[rel=next]")

    def parse_job(self, response):
        if text := response.css("#body").get():
            fields = {{name: response.css(f".{{name}}::text").get() for name in ("company", "location")}}
            yield {{"url": response.url, "title": response.css("h1::text").get(), "description": text, **fields}}
"""


def feed_of(board):
    """It arrives slowly, so that a fault can come in the middle."""

    def pieces(body):
        for start in range(0, len(body), 2000):
            time.sleep(0.02)
            yield body[start : start + 2000]

    def answer(hit):
        names = ("title", "company", "location", "description")
        jobs = [{"url": ad.url} | {name: ad.fields[name] for name in names} for ad in board.live_ads()]
        body = written("jobfeed", jobs).encode()
        return Reply(pieces(body), headers={"Content-Length": str(len(body))})

    return answer


class Server:
    """A server of the test's own, which it may kill."""

    def __init__(self, prepare):
        self._prepare = prepare
        self.start()

    def start(self):
        launch = self._prepare()
        self._started = processes.start(launch)
        processes.wait_until_ready(launch, self._started)

    def kill(self):
        root = psutil.Process(self._started.pid)
        processes.kill([root, *root.children(recursive=True)])

    def stop(self):
        self._started.stop()


class World:
    """Each region has two boards that share some jobs. au keeps its segments in S3, and cn has a spider and a feed."""

    def __init__(self, make_board, postgres, solr, s3, s3_url):
        self.rng = random.Random(SEED)
        self.project, self.postgres, self.solr, self.s3 = Project(), postgres, solr, s3
        self.segments = {"hk": str(self.project.home.path / "segments"), "au": s3_url}
        self.segments["cn"] = self.segments["hk"]
        self.regions, self.boards, self.copy_of, self.cut = {}, {}, {}, set()
        for code in self.segments:
            self.regions[code] = region = self.project.region(code, recheck=0, sweep=0)
            self.boards[code] = make_board(per_page=5), make_board(per_page=5)
            first, second = self.boards[code]
            sites = first.definition(repair="auto"), second.definition()
            if code == "cn":
                region.write("crawl/mine.py", SPIDER.format(start=first.url))
                sites = (
                    {"spider": "mine.Jobs"},
                    {"start": second.route("/feed", feed_of(second)), "frontpage": "jobfeed"},
                )
            region.add_site("first", sites[0] | {"priority": 1})
            region.add_site("second", sites[1])
            for board in (first, second):
                board.post(8)
                board.latency = 0.01
            self.choose(code)
            self.recover()

    def choose(self, code):
        self.code, self.region = code, self.regions[code]
        os.environ["FRESHCRAWL_SEGMENTS"] = self.segments[code]

    def change_boards(self):
        """Returns the URLs that were searchable and must stay so."""
        rng, (first, second), before = self.rng, self.boards[self.code], set(self.truth())
        original, *_ = first.post(3)
        self.copy_of[second.post_copy(original).url] = original.url
        second.post(2)
        linked = {*self.copy_of, *self.copy_of.values()}
        for board in (first, second):
            if single := [ad for ad in board.live_ads() if ad.url not in linked]:
                board.edit(rng.choice(single), title=f"Welder {rng.randrange(10**9)}")
            for ad in rng.sample(board.live_ads(), 3 if len(board.live_ads()) > 12 else 1):
                board.close(ad, how=rng.choice(["404", "410", "text"]))
        return before & set(self.truth())

    def truth(self):
        """Title and copies by URL. The first board outranks the second."""
        live = {ad.url: ad.fields["title"] for board in self.boards[self.code] for ad in board.live_ads()}
        hidden = {copy: original for copy, original in self.copy_of.items() if copy in live and original in live}
        return {
            url: (title, [copy for copy, original in hidden.items() if original == url])
            for url, title in live.items()
            if url not in hidden
        }

    def searchable(self):
        return {url: (found["title"], found.get("duplicates", [])) for url, found in self.region.documents().items()}

    def recover(self):
        for _ in range(CYCLES_TO_RECOVER):
            # Only absence closes the ads of a spider or a feed, and it has to last.
            self.region.run_cycle(after=timedelta(minutes=31) if self.code == "cn" else None)
            if self.searchable() == self.truth():
                break
        assert self.searchable() == self.truth()
        assert self.project.sql("SELECT url FROM ads GROUP BY url HAVING count(*) > 1") == []

    @contextmanager
    def watching(self, steady):
        """Searches all the while. Whenever Solr answers, the steady ads must be there."""
        stop, vanished = threading.Event(), set()

        def watch():
            while not stop.wait(0.2):
                with suppress(FreshcrawlError):
                    vanished.update(steady - self.region.searchable_urls())

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()
        assert not vanished

    def cycle_at_a_random_moment(self, first_step=0):
        """Starts `freshcrawl run`, and returns when it is somewhere in a random step."""
        run, step = self.project.start("run", self.code), self.rng.randrange(first_step, len(STEPS))
        if step == 0:
            self.await_request(run, self.boards[self.code][0])
        for line in run.stderr if step else ():
            if line.startswith(f"{self.code} {STEPS[step - 1].name}"):
                break
        time.sleep(self.rng.uniform(0, 0.25 if STEPS[step].network or step == len(STEPS) - 1 else 0.02))
        return run

    @staticmethod
    def await_request(run, board, count=1):
        board.requests.clear()
        while len(board.requests) < count and run.poll() is None:
            time.sleep(0.01)

    def kill(self, run):
        """The command, or one of the processes that it has started."""
        with suppress(psutil.NoSuchProcess):
            self.rng.choice([psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]).kill()
        self.finish(run, exits=(0, 1, -9))
        locks = "SELECT FROM pg_locks WHERE locktype = 'advisory'"
        eventually(lambda: not self.project.sql(locks), seconds=30, what="that a dead process frees its locks")

    @staticmethod
    def finish(run, exits=(0, 1)):
        _, log = run.communicate(timeout=200)
        assert run.returncode in exits and "Traceback" not in log, log
        return log
