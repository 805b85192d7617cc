"""The example spider is an ordinary one."""

import json
import os
import subprocess
import sys

from crawler.config.bundled import bundled
from crawler.stack.network import free_ports

CRAWL = bundled("regions") / "au/crawl"


def test_it_gives_the_same_ads_in_plain_scrapy_and_in_search(project, make_board, monkeypatch, tmp_path):
    (port,) = free_ports(1)
    monkeypatch.setenv("FRESHCRAWL_DEMO_PORT", str(port))
    board = make_board(style="jsonld", host="127.0.0.31", port=port)
    board.post(23)
    board.post(pinned=True)
    region = project.region("au", country="AU")
    for name in ("wattle.py", "website.wattle.yaml"):
        region.write(f"crawl/{name}", (CRAWL / name).read_text())
    region.run_cycle()

    no_listeners = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
    command = [sys.executable, "-B", "-m", "scrapy", "runspider", CRAWL / "wattle.py", "-O", "ads.json", *no_listeners]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, check=True, capture_output=True)
    items = json.loads((tmp_path / "ads.json").read_text())

    names = ("title", "location", "salary")
    plain = {item["url"]: (item["employer"], *map(item.get, names)) for item in items}
    assert {url: (ad["company"], *map(ad.get, names)) for url, ad in region.documents().items()} == plain
    assert plain.keys() == board.live_urls()
    assert all(region.documents()[ad.url]["description"] == ad.fields["description"] for ad in board.ads[:2])
