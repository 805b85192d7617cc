"""Small employers' pages, and data of any shape."""

import json
from html import escape

import pytest

from crawler.authoring.suggest.definition import load, suggest
from crawler.config import clock
from crawler.config.errors import FreshcrawlError
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor, Page
from tests.support.employer import DUTIES, ad_page, framed, list_page
from tests.support.extraction import BOARD, page

TITLES = ["Welder", "Yard Manager", "Shipwright", "Senior Electrician"]
BOLD = DUTIES.replace("<h3>", "<p><strong>").replace("</h3>", "</strong></p>")
INLINE = {
    "accordion": "<div class=item><button class=toggle>{title}</button><div hidden class=panel>"
    + DUTIES
    + "</div></div>",
    "details": "<details><summary>{title}</summary>" + DUTIES + "</details>",
    "sections": "<section><h2>{title}</h2><p class=location>Albany</p>"
    + DUTIES
    + "<a href=mailto:a@b.c>Apply</a></section>",
    "one form": "<div class=job><h2>{title}</h2>" + DUTIES + "<a href=/apply>Apply now</a></div>",
    "headings": "<h2>{title}</h2>" + DUTIES,
    "level headings": "<h3>{title}</h3>" + DUTIES,
    "bold lines": "<p><strong>{title}</strong></p>" + BOLD,
}


def careers(row, titles):
    ads = "".join(row.format(title=title) for title in titles)
    return framed(
        f"<h1>Careers</h1><h2>Why work here</h2><p>Good boats.</p><div class=list>{ads}<h2>Contact us</h2></div>"
    )


def listed(found, body):
    site = load(found.site)
    return read_list(site, Cursor(site.starts[0]), page(body))


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("layout", INLINE)
def test_ads_on_one_page_are_read_and_so_is_the_next_one(layout, count):
    found = suggest(page(careers(INLINE[layout], TITLES[:count])))
    assert (found.links, found.site["linkpage"]) == ("page", False)
    titles = ["Rigger", *TITLES[:count]]
    ads = listed(found, careers(INLINE[layout], titles)).entries
    assert [ad.fields["title"] for ad in ads] == titles
    assert ({ad.link for ad in ads}, len({ad.id for ad in ads})) == ({f"{BOARD}/jobs"}, len(titles))
    for ad in ads:
        text = ad.fields["description"]
        assert [title for title in titles if title in text] == [ad.fields["title"]]
        assert "forklift" in text


@pytest.mark.parametrize("body", [ad_page(), careers(INLINE["sections"], ["Welder"])])
def test_a_single_ad_is_its_own_list(body):
    found = suggest(page(body))
    [entry] = found.ads
    ad = read_ad(load(found.site), page(body) if found.links == "own" else None, entry.fields)
    assert (entry.link, ad.fields["title"], "forklift" in ad.fields["description"]) == (f"{BOARD}/jobs", "Welder", True)
    assert listed(found, framed("<p>There are no current vacancies.</p>")).outcome == "empty"


@pytest.mark.parametrize("row", ["data-href='/job/{n}'", "onclick=\"location.href='/job/{n}'\""])
def test_a_row_that_opens_by_an_attribute_has_a_real_link(row):
    rows = "".join(f"<tr {row.format(n=n)}><td>{title}<td>Tacoma, WA" for n, title in enumerate(TITLES))
    found = suggest(page(framed(f"<h1>Vacancies</h1><table><tr><th>Role<th>Location{rows}</table>")))
    assert [(ad.link, ad.fields["title"]) for ad in found.ads] == [
        (f"{BOARD}/job/{n}", one) for n, one in enumerate(TITLES)
    ]


def test_a_page_about_the_staff_has_no_ads():
    row = "<div class=person><h3>Kim Vale</h3><h4>{title}</h4><p>She joined, and her experience shows.</p></div>"
    with pytest.raises(FreshcrawlError, match="no repeated links"):
        suggest(page(careers(row, TITLES)))


ROWS = [{"title": title, "url": f"{BOARD}/job/{n}", "city": "Albany"} for n, title in enumerate(TITLES)]


def xml(row):
    return f"<?xml version='1.0'?><all>{''.join(row.format(**one) for one in ROWS)}</all>"


SHAPES = {
    "edges": {"data": {"jobs": {"edges": [{"node": row} for row in ROWS]}}},
    "by id": {"jobs": {f"j{n}": row for n, row in enumerate(ROWS)}},
    "by team": {"Yard": ROWS[:1], "Shop": ROWS[1:]},
    "nested groups": {"sites": [{"teams": [{"name": "Yard", "open": {"jobs": [row]}}]} for row in ROWS]},
    "arrays": {"data": [[n, row["title"], row["url"]] for n, row in enumerate(ROWS)]},
    "other keys": {"list": [{"zwmc": row["title"], "lj": row["url"]} for row in ROWS]},
    "wordpress": [{"title": {"rendered": row["title"]}, "link": row["url"]} for row in ROWS],
    "a row for each place": [row | {"city": city} for row in ROWS for city in ("Albany", "Broome")],
}
BODIES = {name: json.dumps(shape) for name, shape in SHAPES.items()} | {
    "attribute": f'<div id="app" data-props="{escape(json.dumps({"jobs": ROWS}))}"></div>',
    "unnamed script": f'<script type="application/json">{json.dumps({"jobs": ROWS})}</script>',
    "xml attributes": xml("<job title='{title}' href='{url}'/>"),
    "nested xml": xml("<ad><head><name>{title}</name></head><web><url>{url}</url></web></ad>"),
    "text sitemap": "\n".join([f"{BOARD}/about", *(row["url"] for row in ROWS)]),
}


@pytest.mark.parametrize("shape", BODIES)
def test_data_of_any_shape_is_read(shape):
    found = suggest(page(BODIES[shape]))
    titles = {row["url"]: None if shape == "text sitemap" else row["title"] for row in ROWS}
    assert ({ad.link: ad.fields.get("title") for ad in found.ads}, found.links) == (titles, "real")


def test_a_place_in_three_parts_is_joined():
    job = "<job><title>Welder</title><url>http://127.0.0.1:9/1</url>"
    job += "<city>Perth</city><state>WA</state><country>AU</country></job>"
    [ad] = suggest(page(f"<?xml version='1.0'?><source><publisher>x</publisher>{job}</source>")).ads
    assert ad.fields["location"] == "Perth, WA, AU"


@pytest.mark.parametrize(
    ("head", "cell"),
    [
        ("<th>Closing date", "3 March 2020"),
        ("<th>截止日期", "2020-03-03"),
        ("<th>", "Closes 3 March 2020"),
        ("<th>", "Apply by: <time>3 March 2020</time>"),
        ("<th>", f"<span class=date>3 March {clock.now().year + 2}</span>"),
    ],
)
def test_a_closing_date_is_no_posting_date(head, cell):
    rows = "".join(f"<tr><td><a href=/job/{n}>{title}</a><td>{cell}" for n, title in enumerate(TITLES))
    fields = suggest(page(f"<table><tr><th>Job{head}{rows}</table>")).ads[0].fields
    assert ("valid_through" in fields, "posted" in fields) == (True, False)


def test_both_dates_are_told_apart():
    cell = "<span>Posted 1 Feb 2020</span> <span>Closes 3 March 2020</span>"
    fields = (
        suggest(page("".join(f"<div><a href=/job/{n}>{one}</a>{cell}</div>" for n, one in enumerate(TITLES))))
        .ads[0]
        .fields
    )
    assert (fields["posted"], fields["valid_through"]) == ("Posted 1 Feb 2020", "Closes 3 March 2020")


IDS = json.dumps(
    {
        "jobs": [
            {"id": 7000 + n, "slug": f"slug-{n}", "title": title, "city": "Albany"} for n, title in enumerate(TITLES)
        ]
    }
)


@pytest.mark.parametrize("answer", ["404", "list", "ad"])
def test_a_guessed_address_is_used_only_if_the_ad_is_there(answer):
    def get(request):
        if answer == "ad" and "/job/" in request.url:
            return page(ad_page(TITLES[int(request.url[-1])]), request.url)
        return Page(
            request.url, list_page({f"/x/{one}": one for one in TITLES}).encode(), 404 if answer == "404" else 200
        )

    found = suggest(page(IDS), get)
    expected = ("real", f"{BOARD}/job/7000") if answer == "ad" else ("unknown", f"{BOARD}/jobs#7000")
    assert (found.links, found.ads[0].link) == expected
    assert any("no addresses" in note for note in found.notes) == (answer != "ad")


def test_the_form_of_an_address_is_taken_from_the_page():
    links = "".join(f"<nav><a href=/v/{7000 + n}/slug-{n}.html>x</a></nav>" for n in (0, 1))
    found = suggest(page(f"{links}<script>window.data = {IDS}</script>"))
    assert (found.links, found.ads[3].link) == ("real", f"{BOARD}/v/7003/slug-3.html")


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    "row",
    [
        "<div><div><i>Tacoma, WA</i><h3>{title}</h3><i>Casual</i></div><a href=/{slug}>Info & Apply</a></div>",
        "<article><h2>{title}</h2><p>You will need experience.</p><i>Full time</i><a href={slug}/>Apply</a></article>",
        "{title} - <a href=/files/2026/{slug}.pdf>View Position Specification</a><br>",
    ],
)
def test_a_link_need_not_name_its_job(row, count):
    titles = ["Yard Manager", "Welder", "Senior Electrician"][:count]
    rows = "".join(row.format(title=title, slug=title.lower().replace(" ", "-")) for title in titles)
    ads = suggest(page(framed(f"<h1>Careers</h1><div>{rows}</div>"))).ads
    assert [ad.fields["title"] for ad in ads] == titles
    assert "yard-manager" in ads[0].link


@pytest.mark.parametrize(
    "script",
    [
        f"widget['jobs'] = {json.dumps(ROWS)};",
        f"start(el, function () {{ return {{ jobs: {json.dumps(ROWS)} }} }})",
        f"self.__next_f.push([1, {json.dumps('5:' + json.dumps({'openJobs': ROWS}, separators=(',', ':')))}])",
    ],
)
def test_rows_are_found_wherever_a_script_keeps_them(script):
    assert [ad.link for ad in suggest(page(f"<script>{script}</script>")).ads] == [row["url"] for row in ROWS]
