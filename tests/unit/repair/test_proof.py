import re
from dataclasses import replace

import pytest

from crawler.config.patches import patched
from crawler.repair.examples import Unproved
from crawler.repair.proof import prove
from tests.support.employer import DUTIES, framed
from tests.support.redesigns import case_for, judge_repair, redesigned, saved

JOBS = [
    ("Welder", "Perth", "$40 an hour"),
    ("Fitter", "Albany", None),
    ("Cook", "Broome", "$31 an hour"),
    ("Clerk", "Perth", "$29 an hour"),
    ("Driver", "Derby", None),
    ("Nurse", "Bunbury", "$52 an hour"),
    ("Baker", "Collie", "$33 an hour"),
    ("Porter", "Albany", "$28 an hour"),
]
DEFINITION = {
    "frontpage": {"items": "li.job", "link": "a", "next": "a.next", "fields": {"title": "a", "location": ".place"}},
    "linkpage": {"fields": {"title": "h1", "salary": ".pay", "description": ".text"}},
}
ROW = '<li class="job"><a href="/job/{0}">{1}</a> <span class="place">{2}</span></li>'


def board(row=ROW, more='<a class="next" href="/jobs?page=2">Next</a>', extra="", folder="job", definition=DEFINITION):
    rows = [row.format(100 + number, *job) for number, job in enumerate(JOBS)]
    pages = {"/jobs": framed(f"<ul>{''.join(rows[:5])}{extra}</ul>{more}")}
    pages["/jobs?page=2"] = framed(f"<ul>{''.join(rows[5:])}</ul>")
    for number, (title, _, pay) in enumerate(JOBS, 100):
        facts = f'<p class="pay">{pay}</p>' * bool(pay) + "<p>Full time</p>"
        text = f'<div class="text">{DUTIES.format(title=title)}</div>'
        pages[f"/{folder}/{number}"] = framed(f"<h1>{title}</h1><div>{facts}</div>{text}")
    return saved(definition, pages)


def with_text(site, old, new):
    change = lambda page: replace(page, body=re.sub(old, new, page.body.decode()).encode())  # noqa: E731
    return replace(site, pages={url: change(page) for url, page in site.pages.items()})


@pytest.mark.parametrize("seed", [1, 6])
@pytest.mark.parametrize("ways", [("classes",), ("wrappers", "tags"), ("classes", "order"), ("script",)])
def test_a_redesign_is_repaired_for_unknown_ads_too(ways, seed):
    assert judge_repair(board(), redesigned(board(), ways, seed))[0] == "repaired"


def test_a_site_that_reads_as_it_did_needs_no_repair():
    assert prove(case_for(board()), board().get).patch == {}


def test_selectors_that_the_user_has_edited_or_added_are_not_taken_for_broken():
    edits = {"linkpage.fields.description": ".text ul", "linkpage.fields.employment_type": "div > p:last-child"}
    edits["frontpage.fields.location"] = {"select": ".place", "re": "^..."}
    case = case_for(board())
    case = replace(case, site=patched(case.site, edits), known=[without(ad, "employment_type") for ad in case.known])
    assert prove(case, board().get).patch == {}


def without(ad, name):
    return replace(ad, fields={key: value for key, value in ad.fields.items() if key != name})


def test_columns_that_changed_places_are_told_apart():
    by_place = {"items": "li", "link": "a", "next": "a.next", "fields": {"title": "b", "location": "b + b"}}
    row = '<li><b>{%d}</b><b>{%d}</b><a href="/job/{0}">More</a></li>'
    before, after = (board(row % order, definition={"frontpage": by_place}) for order in ((1, 2), (2, 1)))
    assert judge_repair(before, after)[0] == "repaired"


def test_a_selector_by_place_holds_in_the_row_that_has_that_place():
    row = '<div><div>No. {0}</div><div><a href="/job/{0}">{1}</a></div><div><div>{2}</div><div>x</div></div></div>'
    assert judge_repair(board(), board(row))[0] == "repaired"


def test_only_what_broke_is_changed():
    after = with_text(board(), 'class="place"', 'class="town"')
    assert prove(case_for(board()), after.get).patch == {"frontpage.fields.location": "span.town"}


def test_a_value_that_gained_a_label_or_neighbours_is_cut_out():
    for place in ("Location: {2}", "Full time · {2} · Day shift"):
        after = board(f'<li class="v2"><a href="/job/{{0}}">{{1}}</a> <i>{place}</i></li>')
        assert judge_repair(board(), after)[0] == "repaired"


def test_a_selector_by_place_that_would_give_another_value_is_not_used():
    proved = prove(case_for(board()), with_text(board(), r' class="(pay|text)"', "").get)
    fields = board().read(patched(board().site, proved.patch))[0]
    assert "Full time" not in [its.get("salary") for _, its in fields.values()]
    assert proved.lost == ["salary"]


def test_ads_at_new_addresses_are_known_by_their_titles_and_texts():
    moved = board('<li class="v2"><a href="/role/{0}">{1}</a> <b>{2}</b></li>', folder="role")
    proved = prove(case_for(board()), moved.get)
    assert [its["title"] for _, its in moved.read(patched(board().site, proved.patch))[0].values()] == [
        title for title, *_ in JOBS
    ]
    with pytest.raises(Unproved, match="does not hold the known text"):
        prove(case_for(board()), with_text(moved, "We are looking", "Read our story: we were looking").get)


@pytest.mark.parametrize(
    ("after", "why"),
    [
        (board(ROW.replace("job", "v2", 1), more="<button>Load more</button>"), "would end after 4 of its 6"),
        (board('<li class="v2"><a href="/job/9{0}">Senior {1}</a></li>'), "fewer than two of the known ads"),
        (board(ROW.replace("job", "v2", 1), extra='<li class="v2"><a href="/about">About</a></li>'), "nothing else"),
        (
            board(ROW.replace("job", "v2", 1), extra='<li class="v2"><a href="http://127.0.0.2/job/1">A</a></li>'),
            "else",
        ),
        (with_text(board(), r'(?s)<div class="text">.*?</div>', "<p>See the brochure.</p>"), "known description"),
        (with_text(board(), r"(?s).+", "<title>Just a moment...</title>"), "block or captcha"),
    ],
)
def test_a_repair_that_cannot_be_proved_is_refused(after, why):
    with pytest.raises(Unproved, match=why):
        prove(case_for(board()), after.get)


def test_one_known_ad_proves_nothing():
    case = case_for(board())
    with pytest.raises(Unproved):
        prove(replace(case, known=case.known[:1]), board(ROW.replace("job", "v2", 1)).get)


def test_a_page_cannot_put_a_variable_into_a_selector():
    after = with_text(redesigned(board(), ("script",), 1), '"results"', '"${HOME}"')
    with pytest.raises(Unproved):
        prove(case_for(board()), after.get)


def test_the_first_of_several_tags_is_not_proved_by_ads_that_all_have_one_tag():
    definition = {"frontpage": {"items": "li", "fields": {"title": "a", "location": ".remote"}}, "linkpage": False}
    row = '<li><a href="/job/{}">{}</a> {}<i class="remote">Remote</i></li>'
    rows = [row.format(100 + number, job[0], "") for number, job in enumerate(JOBS)]
    before = saved(definition, {"/jobs": framed(f"<ul>{''.join(rows)}</ul>")})
    rows.insert(0, row.format(200, "Rigger", "<i>Urgent</i>"))
    after = saved(definition, {"/jobs": framed(f"<ul>{''.join(rows)}</ul>".replace(' class="remote"', ""))})
    with pytest.raises(Unproved, match="no selector gives the known location"):
        prove(case_for(before), after.get)
