import threading

from crawler.config.regions import site_from_mapping
from crawler.extraction.containment import containing, may_hang
from crawler.extraction.document import Document
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor, Page


def test_a_selector_runs_though_another_thread_was_parsing_at_the_fork():
    front = {"items": "//li[count(//li) > 0]", "fields": {"title": "a"}}
    site = site_from_mapping("jobs", {"start": "http://127.0.0.1/", "timeout": "5s", "frontpage": front})
    lock = getattr(vars(Document)["is_xml"], "lock", threading.Lock())  # Python 3.12 has none
    held, over = threading.Event(), threading.Event()

    def parse_for_long():
        with lock:
            held.set()
            over.wait()

    threading.Thread(target=parse_for_long).start()
    held.wait()
    try:
        with containing():
            assert may_hang(site)
            found = read_list(site, Cursor(site.starts[0]), Page("http://127.0.0.1/", b"<li><a href=/1>Cook</a>"))
    finally:
        over.set()
    assert [entry.fields["title"] for entry in found.entries] == ["Cook"], found.problem
