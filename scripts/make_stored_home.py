"""Makes a small home of today's stored format, for the test that every later release must open it.

python scripts/make_stored_home.py tests/stored_homes/format-N
"""

import getpass
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import yaml

from crawler.config.clock import SHIFT_VARIABLE
from crawler.demo.board import Board
from crawler.stack.tasks import FRESHCRAWL

MAX_BYTES = 250_000


def freshcrawl(*arguments: str) -> str:
    return subprocess.run([*FRESHCRAWL, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def crawl(regions: Path) -> None:
    """Leaves ads that are live, edited, closed, blocked and copies; from pages, a list and a feed; and a repair."""
    with Board(per_page=4) as board, Board("api", market="hk") as api, Board() as mended:
        (regions / "hk/crawl").mkdir(parents=True)
        (regions / "hk/region.yaml").write_text("country: HK\ntimezone: Asia/Hong_Kong\ndelay: 0\n")
        feed = api.route("/feed.csv", f"url,title,company,description\n{api.origin}/1,Baker,Oven Ltd,Bake at dawn.\n")
        sites = {"jobs": board.definition(), "api": api.definition(), "mended": mended.definition(repair="auto")}
        for name, site in (sites | {"partner": {"start": feed, "frontpage": "csv"}}).items():
            (regions / f"hk/crawl/website.{name}.yaml").write_text(yaml.safe_dump(site))
        edited, closed, copied, blocked, *_ = board.post(6)
        mended.post(3)
        api.post(2)
        freshcrawl("run", "hk", "--until-idle")
        board.edit(edited, title="高級會計 Senior Accountant")
        board.close(closed)
        api.post_copy(copied)
        mended.redesign("list")
        freshcrawl("block", "--url", blocked.url, "--reason", "The employer asked", "--yes")
        os.environ[SHIFT_VARIABLE] = str(timedelta(days=2).total_seconds())
        freshcrawl("run", "hk", "--until-idle")


def dump() -> str:
    status = json.loads(freshcrawl("status", "--json"))
    pg_dump = Path(psutil.Process(status["pids"]["postgres"]).cmdline()[0]).with_name("pg_dump")
    command = [str(pg_dump), "--schema=freshcrawl", "--no-owner", "--no-privileges", status["db_url"]]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    text = text.replace(f"{getpass.getuser()}@{socket.gethostname()}", "operator")
    return re.sub(r"^--\n(?:-- .*\n)+--\n\n|^\\(?:un)?restrict .*\n", "", text, flags=re.MULTILINE)


def main(target: Path) -> None:
    with TemporaryDirectory() as scratch:
        home, made = Path(scratch, "home"), Path(scratch, "made")
        for name in [name for name in os.environ if name.startswith("FRESHCRAWL_")]:
            del os.environ[name]
        os.environ |= {"FRESHCRAWL_HOME": str(home), "FRESHCRAWL_REGIONS": str(made / "regions")}
        (made / "regions").mkdir(parents=True)
        try:
            freshcrawl("up", "--no-airflow")
            crawl(made / "regions")
            (made / "freshcrawl.sql").write_text(dump(), encoding="utf-8")
            documents = [json.loads(line) for line in freshcrawl("export", "hk").splitlines()]
        finally:
            freshcrawl("down")
        (made / "documents.json").write_text(json.dumps(documents, ensure_ascii=False, indent=1) + "\n", "utf-8")
        shutil.copytree(home / "segments", made / "segments")
        size = sum(file.stat().st_size for file in made.rglob("*") if file.is_file())
        if size > MAX_BYTES:
            sys.exit(f"The home has {size:,} bytes, and may have {MAX_BYTES:,}.")
        for part in ("regions", "segments"):
            shutil.rmtree(target / part, ignore_errors=True)
        shutil.copytree(made, target, dirs_exist_ok=True)
    print(f"{target}: {len(documents)} documents, {size:,} bytes")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
