import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import dedup_accuracy
from benchmarks.dedup_accuracy import found, joined
from crawler.demo.texts import write_ad
from crawler.duplicates.crowds import Crowd
from crawler.duplicates.match import Fingerprint, PageFingerprint
from tests.support.shared_data import needs_shared_data

WELDER = write_ad("au", 0, 1)
NURSE = write_ad("au", 0, 2)
PROFILE = (
    "We have built ferries on this river since 1952, and three generations of one family have run the yard. "
    "Our two hundred people share a tenth of the profit, eat together at noon, and seldom leave. "
    "Last year we launched the largest electric vessel in the country, and the order book is full for a decade. "
)


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("company", "Harbour & Hill Co., Ltd.", "The Harbour and Hill Company Limited"),
        ("company", "ACME Pty. Ltd.", "Acme"),
        ("company", "青嵐科技（深圳）股份有限公司", "青岚科技(深圳)"),
        ("title", "Sr. C++ Developer (Urgent)", "SENIOR Ｃ＋＋ DEVELOPER"),
        ("title", "【急聘】軟件工程師", "软件 工程师"),
        ("title", "Front-end Developer", "Frontend developer"),
        ("location", "深圳市-南山區", "深圳 南山"),
        ("description", WELDER["description"], WELDER["description"].replace("\n", "\xa0 ").upper()),
        ("description", "Weld.", " weld "),
        ("description", f"Posted on Harbour Jobs. {WELDER['description']}", f"{WELDER['description']} {PROFILE}"),
        ("description", None, ""),
    ],
)
def test_copies(field, one, other):
    assert found({**WELDER, field: one}, {**WELDER, field: other})


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("title", "Senior Welder", "Welder"),
        ("title", "C++ Developer", "C# Developer"),
        ("title", "C Developer", "C# Developer"),
        ("title", ".NET Teacher", "NET Teacher"),
        ("title", "Welder #12", "Welder #21"),
        ("title", "Teacher, Years 1-2", "Teacher, Years 12"),
        ("title", "焊工一级", "焊工二级"),
        ("title", "Сварщик", "Повар"),
        ("company", "Costco", "Cost"),
        ("company", "Acme", None),
        ("location", "Richmond VIC", "Richmond NSW"),
        ("location", "Sydney", "North Sydney"),
        ("location", "Sydney", None),
        ("description", "Weld.", "Cook."),
        ("description", WELDER["description"], None),
        ("description", WELDER["description"], NURSE["description"]),
        ("description", PROFILE * 3 + WELDER["description"], PROFILE * 3 + NURSE["description"]),
        ("description", WELDER["description"] + PROFILE * 3, NURSE["description"] + PROFILE * 3),
    ],
)
def test_other_jobs(field, one, other):
    assert not Fingerprint({**WELDER, field: one}).matches(Fingerprint({**WELDER, field: other}))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("Kwun Tong", "KT"), ("觀塘區", "KT"), True),
        (("Wan Chai District", "WC"), ("Wanchai, Hong Kong", "WC"), True),
        (("Sydney NSW 2000", "SYD"), ("Sydney, New South Wales, Australia", "SYD"), True),
        (("广东省深圳市南山区", "440305"), ("深圳-南山", "440305"), True),
        (("Mong Kok, Kowloon", "YTM"), ("Tsim Sha Tsui, Kowloon", "YTM"), False),
        (("旺角", "YTM"), ("尖沙咀", "YTM"), False),
        (("朝阳区", "110105"), ("朝阳区", "220104"), False),
        (("深圳", "440300"), ("深圳-南山", "440305"), False),
    ],
)
def test_coded_places(one, other, same):
    ads = (
        Fingerprint({**WELDER, "location": name}, {"location_code": code, "location_path": [code]})
        for name, code in (one, other)
    )
    assert joined(*ads) == same


def test_a_title_alone_has_no_copies():
    bare = Fingerprint({"title": "Cleaner", "location": "Perth"})
    assert bare.bands == ()
    assert not bare.matches(bare)


def test_pages_are_copies_only_when_identical():
    page = PageFingerprint(WELDER)
    assert len(page.bands) == 1
    assert joined(page, PageFingerprint({**WELDER, "company": "Another"}), one_board=True)
    for other in ({"title": "Index"}, {"description": WELDER["description"] + "!"}):
        assert not page.matches(PageFingerprint(WELDER | other))
    assert not page.matches(Fingerprint(WELDER)) and not Fingerprint(WELDER).matches(page)


def test_stored_bands_keep_their_values():
    ad = {
        "title": "高級焊工",
        "company": "Acme Ltd",
        "location": "Perth",
        "description": f"職責：焊接鋼板。{PROFILE[:90]}",
    }
    assert Fingerprint(ad).bands[0] == -7004574438121019196
    assert PageFingerprint(ad).bands == (-7648235345649067685,)


@pytest.mark.parametrize("text", ["weldge" * 100_000, "e" * 100_000, "焊" * 100_000, PROFILE * 300], ids=len)
def test_a_fingerprint_stays_small(text):
    taken = Fingerprint({"title": text, "location": "𠮷" * 99, "description": text}, {"location_code": "X"})
    assert len(Crowd([(1, taken)]).marks(taken)) <= 16
    assert 1 <= len(taken.bands) <= 8


_TEXTS = st.lists(st.sampled_from(WELDER["description"].split("\n")) | st.text(st.characters()), max_size=12).map(
    "".join
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(st.characters()), _TEXTS, _TEXTS)
def test_any_ad_is_its_own_copy_and_order_does_not_matter(name, one, other):
    a, b = (Fingerprint({"title": name, "location": name, "company": "X", "description": t}) for t in (one, other))
    assert a.matches(a)
    assert a.matches(b) == b.matches(a)
    assert all(-(2**63) <= band < 2**63 for band in a.bands)


@needs_shared_data
def test_accuracy_on_real_ads():
    real = dedup_accuracy.real_ads()
    assert len(real) >= 20
    score = dedup_accuracy.score(real + dedup_accuracy.demo_ads(), pairs=2000, seed=7)
    assert score.precision >= dedup_accuracy.PRECISION
    assert score.recall >= dedup_accuracy.RECALL
