"""Thousands of small employers, served from a process of its own. Each posts ads at its own rate."""

import asyncio
import json
import multiprocessing
import random
import urllib.request
from bisect import bisect
from collections import Counter
from contextlib import contextmanager
from functools import cache

import uvloop

from benchmarks.speed.corpus import small_page

PORT = 21190
OTHER_HOSTS = 100
DAY_S = 86400
FIRST_ADS, MOST_LISTED = 1, 20
FAULTS = ("403", "404", "500", "redesign", "captcha", "reset")
_CAPTCHA = "<title>Just a moment...</title><h1>Verify you are human</h1>"


def host(site):
    """Every other site is on the shared host."""
    return "127.0.1.1" if site % 2 else f"127.0.2.{1 + site // 2 % OTHER_HOSTS}"


def definition(site):
    return {
        "start": f"http://{host(site)}:{PORT}/{site}",
        "frontpage": {"items": "li.ad", "link": "a::attr(href)", "fields": {"title": "a"}},
        "linkpage": {"fields": {"description": "body"}},
    }


@cache
def fate(site):
    """When its ads are posted, and its fault and when that begins. One site in a hundred posts 30 ads a day."""
    chance = random.Random(site)
    per_day = chance.choices((0, 1, 5, 30), (60, 30, 9, 1))[0]
    fault = chance.choice(FAULTS) if site // 2 % 10 == 0 else None
    return sorted(chance.uniform(1, DAY_S) for _ in range(per_day)), fault, chance.uniform(1, 4 * 3600)


class _Employers:
    def __init__(self):
        self.now = 0.0
        self.requests = Counter()

    def answer(self, path):
        """None drops the connection."""
        name, _, ad = path[1:].partition("/")
        if name == "control":
            self.now = float(ad)
            return 200, json.dumps(self.requests)
        if not name.isdecimal():
            return 404, ""
        site = int(name)
        posted, fault, since = fate(site)
        self.requests["shared"] += site % 2
        self.requests["lists"] += not ad
        if fault and self.now >= since:
            pages = {"redesign": (200, "<main>Our new site</main>"), "captcha": (200, _CAPTCHA), "reset": None}
            return pages[fault] if fault in pages else (int(fault), "Error")
        if ad:
            return 200, small_page(site * 100 + int(ad))
        newest = range(FIRST_ADS + bisect(posted, self.now))[::-1][:MOST_LISTED]
        return 200, "".join(f'<li class="ad"><a href="/{site}/{number}">Job {site}-{number}</a>' for number in newest)


class _Connection(asyncio.Protocol):
    def __init__(self, employers):
        self.employers, self.buffer = employers, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        *requests, self.buffer = (self.buffer + data).split(b"\r\n\r\n")
        for request in requests:
            if (reply := self.employers.answer(request.split(b" ", 2)[1].decode())) is None:
                self.transport.abort()
                return
            body = reply[1].encode()
            head = b"HTTP/1.1 %d X\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"
            self.transport.write(head % (reply[0], len(body)) + body)


async def _serve(ready):
    employers, loop = _Employers(), asyncio.get_running_loop()
    addresses = sorted(set(map(host, range(2 * OTHER_HOSTS))))
    server = await loop.create_server(lambda: _Connection(employers), addresses, PORT)
    ready.set()
    await server.serve_forever()


def _main(ready):
    uvloop.run(_serve(ready))


@contextmanager
def serving():
    """Yields a function that sets the clock, in seconds, and returns the counts of requests so far."""

    def set_clock(seconds):
        with urllib.request.urlopen(f"http://{host(1)}:{PORT}/control/{seconds}") as reply:
            return Counter(json.load(reply))

    context = multiprocessing.get_context("spawn")
    ready = context.Event()
    process = context.Process(target=_main, args=(ready,), daemon=True)
    process.start()
    try:
        if not ready.wait(60):
            raise SystemExit(f"The employers did not start on port {PORT}.")
        yield set_clock
    finally:
        process.kill()
        process.join()
