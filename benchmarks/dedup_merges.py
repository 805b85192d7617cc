"""The least similar merges among real ads, to be read: python -m benchmarks.dedup_merges ADS.jsonl [--apart] [--show N]

Each line holds an ad's raw fields, its `region`, its `source` and that source's `id` for it. A source counts as one
site that lists all its ads together. With --apart each ad is on a site of its own, which is the harder case.
"""

import argparse
import difflib
import json
from pathlib import Path

from crawler.classifier import Classifier
from crawler.config import clock
from crawler.config.region import Region
from crawler.duplicates.groups import Candidate, winners_of
from crawler.duplicates.match import Fingerprint


def candidates(rows, apart):
    classifiers = {
        code: Classifier(Region(code, Path("regions/none"), country=code.upper()))
        for code in {row["region"] for row in rows}
    }
    sites = sorted({row["source"] for row in rows})
    for number, row in enumerate(rows):
        raw = {name: value for name, value in row.items() if value and name not in ("source", "region", "id")}
        ad = Fingerprint(raw, classifiers[row["region"]].classify(raw, clock.now()).fields, [str(row["id"])])
        yield Candidate(number, number if apart else sites.index(row["source"]), True, number, True, ad.bands, ad)


def differences(one, other):
    for name in sorted({*one, *other} - {"posted"}):
        a, b = one.get(name, ""), other.get(name, "")
        if name == "description":
            changes = difflib.SequenceMatcher(None, a, b, autojunk=False).get_grouped_opcodes(0)
            spans = [(a[run[0][1] : run[-1][2]], b[run[0][3] : run[-1][4]]) for run in changes if a != b]
            yield from (f"text of {len(a)}: {own!r} | {theirs!r}" for own, theirs in spans if (own + theirs).strip())
        elif a != b:
            yield f"{name}: {a!r} | {b!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--apart", action="store_true")
    parser.add_argument("--show", type=int, default=50)
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_bytes().splitlines()]
    ads = list(candidates(rows, options.apart))
    merges = [(ads[copy].ad, ads[winner].ad) for copy, winner in winners_of(ads).items()]
    unlike = sorted((pair for pair in merges if pair[0].whole != pair[1].whole), key=lambda p: p[0].closeness(p[1]))
    print(f"{len(merges)} of {len(ads)} ads are copies; {len(unlike)} differ from their winner in more than the date")
    for copy, winner in unlike[: options.show]:
        print(f"\n{copy.closeness(winner):.2f} {winner.raw.get('title')}, {winner.raw.get('company')}")
        for line in differences(copy.raw, winner.raw):
            print(f"  {line}")


if __name__ == "__main__":
    main()
