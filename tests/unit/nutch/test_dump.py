from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from crawler.config.errors import UsageError
from crawler.nutch.importer.dump import Dump
from crawler.storage.crawldb import Datum

REAL = Path(__file__).parents[2] / "data" / "nutch" / "readdb-dump.txt"
SITE = "http://127.0.0.1:21081"


def block(path="/", due="Sun Jan 24 08:00:00 UTC 2027", modified="Fri Jan 01 00:00:00 UTC 2027", metadata=""):
    return (
        f"{SITE}{path}\tVersion: 7\nStatus: 6 (db_notmodified)\nFetch time: {due}\nModified time: {modified}\n"
        "Retries since fetch: 2\nRetry interval: 60 seconds (0 days)\nScore: 1.0E-4\nSignature: null\n"
        f"Metadata: {metadata}\n\n"
    )


def read(tmp_path, text, zone=UTC, keys=()):
    (tmp_path / "dump").write_text(text)
    dump = Dump(tmp_path / "dump", keys)
    return list(dump.entries(zone)), dump


def test_the_dump_of_1_2():
    entries = list(Dump(REAL).entries(UTC))
    assert len(entries) == 10
    assert entries[0] == Datum(
        f"{SITE}/",
        "db_fetched",
        datetime(2026, 12, 26, 8, 18, 58, tzinfo=UTC),
        interval=timedelta(days=1),
        score=2.857143,
        signature="2dff73b6fa1d9dcf7a92e83ae0eb48c8",
        metadata={"_pst_": "success(1), lastModified=0", "region": "hk"},
    )
    assert entries[1].metadata == {"_pst_": f"moved(12), lastModified=0: {SITE}/about/"}
    assert entries[2].metadata == {"_repr_": f"{SITE}/about/", "_pst_": "success(1), lastModified=0"}


def test_the_current_layout(tmp_path):
    (entry,), _ = read(
        tmp_path, block(metadata="\n \t_pst_=success(1), lastModified=0\n\tnote=a: b\n\tfixedInterval=60")
    )
    assert (entry.status, entry.retries, entry.score, entry.signature) == ("db_notmodified", 2, 0.0001, None)
    assert entry.modified_at == datetime(2027, 1, 1, tzinfo=UTC)
    assert entry.metadata == {"_pst_": "success(1), lastModified=0", "note": "a: b", "fixedInterval": "60"}


def test_the_seeds_keys_split_metadata_that_runs_together(tmp_path):
    text = block(metadata="region: hkkind: it")
    assert read(tmp_path, text, keys=["kind"])[0][0].metadata == {"region": "hk", "kind": "it"}
    assert read(tmp_path, text)[0][0].metadata == {"region": "hkkind: it"}


@pytest.mark.parametrize(
    ("name", "unset", "zone", "hours", "guessed"),
    [
        ("HKT", None, "UTC", 8, False),
        ("AEDT", None, "UTC", 11, False),
        ("GMT-03:30", None, "UTC", -3.5, False),
        ("CST", "Thu Jan 01 08:00:00 CST 1970", "UTC", 8, False),
        ("CST", "Wed Dec 31 18:00:00 CST 1969", "Asia/Shanghai", -6, False),
        ("EST", "Thu Jan 01 10:00:00 EST 1970", "UTC", 10, False),
        ("CST", None, "Asia/Shanghai", 8, False),
        ("CST", None, "UTC", -6, True),
    ],
)
def test_time_zone_names(tmp_path, name, unset, zone, hours, guessed):
    text = block(due=f"Sun Jan 24 08:00:00 {name} 2027") + (block("/b", modified=unset) if unset else "")
    entries, dump = read(tmp_path, text, ZoneInfo(zone))
    assert entries[0].due == datetime(2027, 1, 24, 8, tzinfo=UTC) - timedelta(hours=hours)
    assert bool(dump.problems) == guessed
    assert (entries[-1].modified_at is None) == bool(unset)


def test_a_folder_of_parts_saved_on_windows(tmp_path):
    (tmp_path / "part-r-00000").write_bytes(block("/a").replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "part-r-00001").write_text(block("/b"))
    (tmp_path / ".part-r-00000.crc").write_bytes(b"\0")
    (tmp_path / "_SUCCESS").touch()
    assert [entry.url for entry in Dump(tmp_path).entries(UTC)] == [f"{SITE}/a", f"{SITE}/b"]


@pytest.mark.parametrize(
    ("damaged", "reason"),
    [
        (block()[:90] + "\n", "no line"),
        (block().replace("1.0E-4", "NaN"), "not a number"),
        (block().replace("Status: 6", "Status: 33"), "not a status"),
        (block(due="Sun Feb 31 08:00:00 UTC 2027"), "out of range"),
        (block(due="Sun Jan 24 08:00:00 XYZ 2027"), "TZ=UTC"),
        (block().replace("Version", "Ver"), "its URL is damaged"),
    ],
)
def test_a_damaged_entry_is_named_and_the_rest_is_read(tmp_path, damaged, reason):
    entries, dump = read(tmp_path, block("/a") + damaged + block("/b"))
    assert [entry.url for entry in entries] == [f"{SITE}/a", f"{SITE}/b"]
    assert (dump.skipped, dump.problems[0].line) in ((1, 11), (1, 12))
    assert reason in dump.problems[0].message


def test_what_is_no_dump_is_refused_at_once(tmp_path):
    with pytest.raises(UsageError, match="holds no part"):
        Dump(tmp_path)
    (tmp_path / "part-00000").mkdir()
    with pytest.raises(UsageError, match="is the crawldb itself"):
        Dump(tmp_path)
    with pytest.raises(UsageError, match="holds no entries"):
        read(tmp_path, "")
    with pytest.raises(UsageError, match=r"dump:1: .*without -format"):
        read(tmp_path, "Url;Status code;Status name\n")
