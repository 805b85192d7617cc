"""What a job site needs of the index: whole ads, searches as job seekers type them, and exports."""

import csv
import json
import re
import subprocess
from pathlib import Path

import boto3
import pytest
import requests
from typer.testing import CliRunner

from crawler.cli.main import build_app
from crawler.config.errors import FreshcrawlError
from tests.support.feed import FeedReader
from tests.support.website import Website

MANUAL = Path(__file__).parents[2] / "docs/reference/search.md"
ADS = {
    "hk": {
        "nurse": {
            "title": "Senior Registered Nurse",
            "company": "Acme Ltd",
            "location": "Central",
            "skills": "Wound care",
        },
        "rn": {"title": "RN", "company": "ACME Limited", "location": "沙田", "employment_type": "Full time, Part time"},
        "welder": {
            "title": "Welder",
            "company": "HSBC",
            "location": "Remote",
            "salary": "HK$20,000 - 25,000 per month",
            "description": "<p onclick=f()>We use <b>TIG</b>. Ask hr@example.hk or 9123 4567.</p>",
        },
    },
    "cn": {"coder": {"title": "高级软件工程师", "company": "腾讯科技有限公司", "location": "深圳市南山区"}},
}
FIELDS = ("title", "company", "location", "description", "salary", "employment_type", "skills")


def run(*args):
    return CliRunner().invoke(build_app(args[0]), args, catch_exceptions=False).stdout


def find(*args):
    return {doc["url"].rpartition("/")[2] for doc in json.loads(run("search", "--json", *args))["docs"]}


@pytest.fixture
def web():
    with Website() as site:
        yield site


def publish(web, code, ads):
    rows = [{"url": f"/job/{name}", "description": f"A job for a {name}.", **ad} for name, ad in ads.items()]
    web.reply(f"/{code}", json.dumps(rows), headers={"Content-Type": "application/json"})


@pytest.fixture
def regions(project, web):
    folders = {code: project.region(code, country=code.upper(), sweep=0) for code in ADS}
    front = {"items": "json:@", "link": "json:url", "fields": {name: f"json:{name}" for name in FIELDS}}
    folders["hk"].write("conf/company.csv", "id,name,aliases\nBANK,The Hongkong Bank,HSBC|滙豐\n")
    for code, folder in folders.items():
        publish(web, code, ADS[code])
        folder.add_site("jobs", {"start": f"{web.origin}/{code}", "frontpage": front, "linkpage": False})
        folder.run_cycle()
    return folders


def test_searches_as_job_seekers_type_them(project, regions):
    for args, expected in [
        (["RN"], {"nurse", "rn"}),
        (["registered nurses"], {"nurse", "rn"}),
        (["sr RN"], {"nurse"}),
        (["RN", "--no-synonyms"], {"rn"}),
        (["高級程序員"], {"coder"}),
        (["香港"], {"nurse", "rn"}),
        (["中環"], {"nurse"}),
        (["Sha Tin"], {"rn"}),
        (["Shenzhen Nanshan"], {"coder"}),
        (["wounds"], {"nurse"}),
        (["--company", "acme"], {"nurse", "rn"}),
        (["--company", "滙豐"], {"welder"}),
        (["--company", "騰訊科技"], {"coder"}),
        (["--company", '") OR *:*'], set()),
        (["--type", "part-time"], {"rn"}),
        (["--remote"], {"welder"}),
        (["--near", "Wan Chai", "--km", "5", "--region", "hk"], {"nurse"}),
        (["--near", "沙田", "--km", "5"], {"rn"}),
        (["--near", "Shenzhen", "--km", "60"], {"nurse", "rn", "coder"}),
        (["--near", "Hong Kong", "--km", "20"], {"nurse", "rn"}),
        (["--near", "22.28,114.16", "--km", "2"], {"nurse"}),
    ]:
        assert find(*args) == expected, args
    for args in (["--near", "Nowhereville"], ["--near", "Guangdong"], ["--km", "5"], ["--type", "blue"]):
        with pytest.raises(FreshcrawlError):
            find(*args)
    companies = json.loads(run("search", "--json"))["facets"]["company"]
    assert companies == {"ACME Limited": 2, "The Hongkong Bank": 1, "腾讯科技有限公司": 1}
    assert json.loads(run("search", "--complete", "--json", "sen nur"))["titles"] == {"Senior Registered Nurse": 1}
    assert run("search", "--complete", "騰訊") == "Titles:\nCompanies:\n  腾讯科技有限公司 (1)\n"

    # Each of the manual's plain queries finds something, and not everything.
    commands = re.findall(r"^\| .*? \| `(curl .*)` \|$", MANUAL.read_text("utf-8"), re.M)
    assert len(commands) >= 8
    for command in commands:
        reply = subprocess.check_output(command.replace("$SOLR", project.home.solr_url) + " -s", shell=True)
        assert 0 < json.loads(reply)["response"]["numFound"] < 4, command
    select = f"{project.home.solr_url}/jobs/select"
    exact = [requests.get(select, {"fq": f'skills:"{text}"'}).json()["response"] for text in ("Wound care", "Wound")]
    assert [found["numFound"] for found in exact] == [1, 0]
    assert [name for name in exact[0]["docs"][0] if name.startswith("_")] in ([], ["_version_"])


def test_changed_settings_reach_the_ads_that_are_published(project, regions):
    hk, reader = regions["hk"], FeedReader(project, "hk")
    reader.read()
    hk.write("conf/synonyms.txt", "boilermaker => welder\nGTAW, TIG")
    hk.run_cycle()
    assert find("boilermaker") == find("gtaw") == {"welder"} and reader.check(hk) == []

    hk.write("conf/synonyms.txt", "boilermaker =>")
    assert "synonyms.txt:1" in hk.run_cycle().problems[0] and find("boilermaker") == {"welder"}

    hk.configure(synonyms=False, redact=True)
    hk.run_cycle()
    [line] = reader.check(hk)
    assert line["doc"]["description_html"] == "<p>We use <b>TIG</b>. Ask [email] or [phone].</p>"
    assert (find("RN"), find("4567"), find("TIG")) == ({"rn"}, set(), {"welder"})


def test_exports(project, regions, web, tmp_path, s3_url):
    publish(web, "hk", {name: ad for name, ad in ADS["hk"].items() if name != "rn"})
    for _ in range(3):
        regions["hk"].run_cycle(after=regions["hk"].load().freshness)
    run("export", "hk", "--format", "csv", "--include-closed", "--to", str(file := tmp_path / "new" / "hk.csv"))
    with file.open(encoding="utf-8", newline="") as text:
        closed = {row["title"]: bool(row["closed_at"]) for row in csv.DictReader(text)}
    assert closed == {"Senior Registered Nurse": False, "Welder": False, "RN": True}

    run("export", "hk", "--format", "jsonld", "--to", f"{s3_url}/hk.jsonld")
    bucket, _, key = f"{s3_url}/hk.jsonld".removeprefix("s3://").partition("/")
    lines = boto3.Session().client("s3").get_object(Bucket=bucket, Key=key)["Body"].read()
    nurse, welder = sorted(map(json.loads, lines.splitlines()), key=lambda posting: posting["title"])
    assert b"<" not in lines and nurse["description"] == "<p>A job for a nurse.</p>" and nurse["datePosted"]
    assert nurse["hiringOrganization"] == {"@type": "Organization", "name": "Acme Ltd"}
    assert nurse["jobLocation"]["address"] == {
        "@type": "PostalAddress",
        "addressLocality": "Central and Western",
        "addressRegion": "Hong Kong Island",
        "addressCountry": "HK",
    }
    assert welder["jobLocationType"] == "TELECOMMUTE" and "jobLocation" not in welder
    assert welder["applicantLocationRequirements"] == [{"@type": "Country", "name": "HK"}]
    pay = {"@type": "QuantitativeValue", "minValue": 20000, "maxValue": 25000, "unitText": "MONTH"}
    assert welder["baseSalary"] == {"@type": "MonetaryAmount", "currency": "HKD", "value": pay}
    for target in (str(tmp_path), f"{file}/x", "s3://bucket", "ftp://a/b"):
        with pytest.raises(FreshcrawlError):
            run("export", "hk", "--to", target)
