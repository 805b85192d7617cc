"""A partner's jobs, written as each kind of feed."""

import csv
import io
import json

from crawler.demo.texts import write_ad

KINDS = ("jobfeed", "csv", "jsonl")


def job(number, **changes):
    text = write_ad("au", 0, number)
    return {
        "title": f"{text['title']} {number}",
        "referencenumber": f"J{number}",
        "url": f"http://127.0.0.1:9/job/{number}",
        "company": "Café Léon & Sons",
        "city": "Perth",
        "state": "WA",
        "date": "2026-03-02",
        "description": text["description"],
    } | changes


def job_xml(one):
    return "<job>" + "".join(f"<{name}><![CDATA[{value}]]></{name}>" for name, value in one.items()) + "</job>\n"


def written(kind, jobs, **dialect):
    if kind == "jobfeed":
        head = '<?xml version="1.0" encoding="utf-8"?>\n<source><publisher>Partner</publisher>\n'
        return head + "".join(map(job_xml, jobs)) + "</source>\n"
    if kind == "jsonl":
        return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in jobs)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(jobs[0] if jobs else job(0)), **{"lineterminator": "\n"} | dialect)
    writer.writeheader()
    writer.writerows(jobs)
    return text.getvalue()
