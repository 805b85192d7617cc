"""Times the freshness report and the dashboard on a large synthetic database, beside a count of its ads.

    python -m benchmarks.operations [ADS [SITES]]

It needs the local stack or FRESHCRAWL_DB_URL, and makes and drops a database of its own.
"""

import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from contextlib import closing
from statistics import median
from time import perf_counter
from urllib.parse import urlsplit

import psycopg2

from crawler.config.bundled import bundled
from crawler.config.home import Home
from crawler.ops.health.definitions import read_files, record
from crawler.steps.order import STEPS
from crawler.storage.migrations import open_database
from tests.support.operations import dashboard

REGIONS = ("au", "cn", "hk")
SYSTEMS = ("greenhouse", "lever", "ashby", "workable")

# Half of the ads arrived in the last week. Each site has 8 days of counts. One in 25 is in some trouble.
LOAD = """
INSERT INTO ads (id, site_id, state, url, link, first_seen, backlog, listed, absent, failures)
SELECT n, ids[1 + n %% cardinality(ids)], 'live', 'http://127.0.0.1/job/' || n, 'http://127.0.0.1/job/' || n, now(),
       n <= %(ads)s / 2, '{}', false, 0
FROM generate_series(1, %(ads)s) n, (SELECT array_agg(id) AS ids FROM sites WHERE kind = 'board') s;
INSERT INTO arrivals
SELECT id, site_id, at - (120 + random() * 400) * interval '1 s', at, at
FROM (SELECT id, site_id, now() - (%(ads)s - id) * 2.0 / %(ads)s * interval '7 days' AS at
      FROM ads WHERE NOT backlog) a;
UPDATE sites SET searchable = %(ads)s / %(sites)s * (0.5 + random()), complete_at = now() WHERE kind = 'board';
UPDATE lists SET tried_at = now(), scanned_at = now(), swept_at = now();
INSERT INTO cycles (region, name, started_at)
SELECT code, at::text, at FROM generate_series(now() - interval '8 days', now(), '5 min') at, regions;
INSERT INTO step_runs (cycle_id, step, started_at, seconds, counts)
SELECT id, step, started_at + (n - 1) * interval '10 s', random() * 9, '{}'
FROM cycles, unnest(%(steps)s::text[]) WITH ORDINALITY AS s(step, n);
INSERT INTO site_counts
SELECT s.id, c.step, at, c.counts::jsonb
FROM generate_series(now() - interval '8 days', now(), %(eventful)s) at, sites s,
     (VALUES ('frontpage', '{"new": 2, "requests": 2, "list_pages": 2}'),
             ('linkpage', '{"downloaded": 2, "requests": 2, "extracted": 2, "filled:title": 2, "filled:company": 2,
                            "filled:description": 2, "filled:location": 2, "filled:posted": 2, "filled:salary": 1}'),
             ('classify', '{"classified": 2}'),
             ('fetch', '{"fetched": 23, "requests": 23, "unchanged": 21, "closed": 2}')) c(step, counts)
WHERE s.kind = 'board' ORDER BY at;
INSERT INTO site_notes SELECT id, 'trouble', now(), 'HTTP 503' FROM sites WHERE kind = 'board' AND id %% 10 = 0;
UPDATE lists SET scanned_at = now() - site_id %% 7 * interval '1 hour', problem = 'HTTP 403 from ' || url,
                 problem_kind = (ARRAY['blocked', 'blocked', 'http', 'broken'])[1 + site_id / 25 %% 4]
WHERE site_id %% 25 = 0;
INSERT INTO unmatched SELECT id, 'location', 'Plant ' || (id + n) %% 40, n, now() FROM sites, generate_series(1, 3) n;
"""


def fill(home: Home, ads: int, sites: int) -> None:
    """The last region has all the sites but 100. Four in five of them are on a hiring system."""
    own = (
        (bundled("regions") / "hk" / "crawl" / "website.harbour.yaml")
        .read_text()
        .replace("${FRESHCRAWL_DEMO_PORT}", "9")
    )
    for code, count in zip(REGIONS, (50, 50, sites - 100), strict=True):
        (home.regions / code / "crawl").mkdir(parents=True)
        (home.regions / code / "region.yaml").write_text("country: HK\n")
        for number in range(count):
            preset = f"preset: {SYSTEMS[number % 7 % 4]}\nboard: site{number}\nbase_url: http://127.0.0.1:9\n"
            (home.regions / code / "crawl" / f"website.site{number}.yaml").write_text(preset if number % 5 else own)
    with open_database(home.db_url) as db:
        record(db, read_files(home))
        eventful = "5 min" if sites <= 200 else "12 hours"
        db.script(LOAD, {"ads": ads, "sites": sites, "steps": [step.name for step in STEPS], "eventful": eventful})
        db.script("VACUUM ANALYZE")


def timed(work: Callable[[], object]) -> float:
    """The median of five runs, after one that fills the caches."""
    times = []
    for _ in range(6):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return median(times[1:])


def run(home: Home) -> None:
    given = [int(word) for word in sys.argv[1:]]
    fill(home, *given, *(1_000_000, 150)[len(given) :])
    with open_database(home.db_url) as db, dashboard(home) as pages:
        command = [sys.executable, "-m", "crawler", "freshness"]
        times = {
            "counting ads by site": timed(lambda: db.script("SELECT site_id, state, count(*) FROM ads GROUP BY 1, 2")),
            "overview": timed(pages.get),
            "overview, 7 days": timed(lambda: pages.get(period="7d")),
            "region page": timed(lambda: pages.get("regions/hk")),
            "sites, sorted": timed(lambda: pages.get("regions/hk", sort="closing", system="lever", page=2)),
            "site page": timed(lambda: pages.get("regions/hk/sites/site1")),
            "why": timed(lambda: pages.get("why", url="http://127.0.0.1:9/site1/jobs/1")),
            "metrics": timed(lambda: pages.get("metrics")),
            "freshcrawl freshness": timed(lambda: subprocess.run(command, check=False, capture_output=True)),
        }
    for name, seconds in times.items():
        print(f"{name:<24}{seconds:6.2f} s{seconds / times['counting ads by site']:6.1f} x")


def main() -> None:
    server, name = Home.from_environment().db_url, f"benchmark_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(server)) as admin, tempfile.TemporaryDirectory() as folder:
        admin.autocommit = True
        admin.cursor().execute(f"CREATE DATABASE {name}")
        try:
            url = urlsplit(server)._replace(path=f"/{name}").geturl()
            os.environ.update(FRESHCRAWL_DB_URL=url, FRESHCRAWL_HOME=folder, FRESHCRAWL_REGIONS=f"{folder}/regions")
            run(Home.from_environment())
        finally:
            admin.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    main()
