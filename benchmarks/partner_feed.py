"""What a large feed costs, and the same again with 1% changed: python -m benchmarks.partner_feed [--mb N] [--kind K]

The feed is served over HTTP on loopback, and `freshcrawl run --until-idle` takes it as far as Solr.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import requests

from benchmarks.speed.corpus import WORDS
from benchmarks.speed.rig import Rig
from crawler.config import clock
from crawler.demo.server import Reply
from tests.support.partner import KINDS, job, written
from tests.support.web import Web

TARGET_MB = 400
CHANGED = 100
"""One row in so many."""


def write_feed(file, kind, size, ads=None, edited=False):
    """Until it has `size` bytes, or else `ads` ads. Returns their number."""
    chance, count = random.Random(1), 0
    lines = [" ".join(chance.choices(WORDS, k=14)).capitalize() for _ in range(5000)]
    usual = [job(number) for number in range(100)]
    head, end = written("jobfeed", []).partition("</source>")[:2] if kind == "jobfeed" else ("", "")
    head = written("csv", []) if kind == "csv" else head
    with file.open("w", encoding="utf-8") as out:
        out.write(head)
        while count < ads if ads else out.tell() < size:
            items = chance.sample(lines, 45) + ["Interviews start on Monday"] * (edited and count % CHANGED == 0)
            one = usual[count % 100] | {"referencenumber": count, "url": f"http://127.0.0.1:9/job/{count}"}
            one |= {"company": f"Employer {count // 20}", "description": f"<ul><li>{'</li><li>'.join(items)}</li></ul>"}
            out.write(written(kind, [one]).removeprefix(head).removesuffix(f"{end}\n" if end else ""))
            count += 1
        out.write(end)
    return count


def served(file):
    def pieces():
        with file.open("rb") as stream:
            while piece := stream.read(2**20):
                yield piece

    return lambda hit: Reply(pieces(), headers={"Content-Length": str(file.stat().st_size)})


def run(rig, name):
    """Rows and documents are counted by the versions that Postgres and Solr give them."""
    before, segment = rig.query("SELECT txid_current(), coalesce(max(id), 0) FROM segments")
    since, cpu = time.time(), sum(os.times()[2:4])
    peak = rig.peak_mb("run", "au", "--until-idle")
    cpu = sum(os.times()[2:4]) - cpu
    rows = {
        table: rig.query(f"SELECT count(*) FROM {table} WHERE xmin::text::bigint > %s", before)[0]
        for table in ("ads", "contents", "listings")
    }
    (stored,) = rig.query("SELECT coalesce(sum(bytes), 0) FROM segments WHERE id > %s AND step = 'frontpage'", segment)
    newer = {"q": "*:*", "defType": "lucene", "fq": f"_version_:[{int(since * 1000) << 20} TO *]", "rows": 0}
    indexed = requests.get(f"{rig.status['solr_url']}/jobs_au/select", newer).json()["response"]["numFound"]
    print(f"{name}: {peak:.0f} MB in the largest process, {cpu:.0f} CPU s")
    print(f"  rows written: {json.dumps(rows)}; {stored / 2**20:.1f} MB of segments; {indexed} documents", flush=True)
    return peak, rows["contents"], indexed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=1024)
    parser.add_argument("--kind", choices=KINDS, default="jobfeed")
    options, web = parser.parse_args(), Web()
    with tempfile.TemporaryDirectory() as scratch, Rig(Path(scratch)).running("--no-airflow") as rig:
        file = Path(scratch, "feed")
        web.routes["/feed"] = served(file)
        rig.write_region("au", {"partner": {"start": f"{web.origin}/feed", "frontpage": options.kind}}, country="AU")
        ads = write_feed(file, options.kind, options.mb * 2**20)
        print(f"{ads} ads in {file.stat().st_size / 2**20:.0f} MB; {len(range(0, ads, CHANGED))} will change")
        rig.command("run", "au", "--step", "inject")
        first = run(rig, "First load")
        write_feed(file, options.kind, 0, ads, edited=True)
        second = run(rig, "1% changed")
        rig.env[clock.SHIFT_VARIABLE] = str(timedelta(hours=2).total_seconds())
        third = run(rig, "The next sweep")
    web.stop()
    counts = [result[1:] for result in (first, second, third)]
    expected = [(ads, ads), (len(range(0, ads, CHANGED)),) * 2, (0, 0)]
    sys.exit(max(first[0], second[0], third[0]) >= TARGET_MB or counts != expected)


if __name__ == "__main__":
    main()
