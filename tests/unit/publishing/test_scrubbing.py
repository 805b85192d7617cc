"""Masking on real boards' lists. Postgres is stood in for: it only says which ad is erased."""

from types import SimpleNamespace

import pytest

from crawler.config import clock
from crawler.extraction.masking import Masker, Words
from crawler.publishing import scrubbing
from crawler.sources.kinds import source_of
from crawler.storage.warc import Capture
from tests.support.real_pages import real_pages

LISTS = [page for page in real_pages() if page.kind != "detail" and page.ads > 1]
WORDS = Words(str.lower)


@pytest.mark.parametrize(
    ("page", "masked"),
    [
        (
            '<a title="Ask Zoë Li" href="/ask-zoë-li">Ask <b>Zo&euml;</b> Li</a>',
            '<a title="x x x" href="/ask-zoë-li">x <b>x</b> x</a>',
        ),
        (
            r'{"d": "\u0026lt;p\u0026gt;Ask\nZo\u00eb\u0026amp;nbsp;Li"}',
            r'{"d": "\u0026lt;p\u0026gt;x\nx\u0026amp;nbsp;x"}',
        ),
        ('{"cook": "Cook", "tel": 91234567, "t": "Head cook"}', '{"cook": "x", "tel": 1, "t": "Head cook"}'),
        (r"<p>聘&#28938;\u5de5</p>", "<p>聘xx</p>"),
    ],
)
def test_words_are_found_however_they_are_escaped(page, masked):
    runs = WORDS.covering(["Ask Zoë Li", "Cook", "91234567", "焊工"])
    assert Masker(page, WORDS).masked(runs, (), ["http://a/ask-zoë-li"], in_tags=True) == masked


@pytest.mark.parametrize("saved", LISTS, ids=lambda saved: saved.file)
def test_one_row_of_a_real_list_is_masked_and_the_others_read_as_before(saved, monkeypatch):
    site = saved.load_site()
    source, stored = source_of(site, "hk"), [Capture(saved.page(), clock.now(), site.name)]
    before = {one.key: one.entry for one in source.keyed(source.replay(stored))}
    erased = max(before, key=lambda key: len(before[key].fields["title"]))
    monkeypatch.setattr(scrubbing.erasure, "sites", lambda *_: {1})
    monkeypatch.setattr(scrubbing.erasure, "by_keys", lambda _, __, keys: dict.fromkeys({erased} & {*keys}, 7))
    monkeypatch.setattr(scrubbing.ads, "load", lambda *_: [])
    context = SimpleNamespace(db=None, code="hk", site_ids={site.name: 1}, sites={1: site})

    masked = scrubbing.Scrubber(context, [], {}).list_page(stored, [])

    after = {one.key: one.entry for one in source.keyed(source.replay(masked))}
    title = before.pop(erased).fields["title"]
    assert after.items() >= before.items()
    if not any(WORDS.of(title) == WORDS.of(entry.fields["title"]) for entry in before.values()):
        assert title not in {entry.fields["title"] for entry in after.values()}
