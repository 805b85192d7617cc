"""A careers page has perks and news beside its jobs, and those may look more like a list than the jobs do."""

import pytest

from crawler.authoring.suggest.definition import suggest
from crawler.config.errors import FreshcrawlError
from tests.support.extraction import BOARD, page

PERKS = (
    '<section><h2>Why join us</h2><div class="col"><h3>Health benefits</h3>'
    '<p>Full medical for you and your family.</p></div><div class="col"><h3>Senior mentors</h3>'
    '<p>Learn from experienced people.</p></div><div class="col"><h3>Flexible hours</h3>'
    "<p>Work when you are at your best.</p></div></section>"
)
NEWS = (
    '<section><h2>Latest news</h2><article><a href="/2025/01/story-1"><h3>We open a plant</h3></a>'
    '<time>2025-01-01</time><p>Some words on it.</p></article><article><a href="/2025/02/story-2">'
    "<h3>New managing director</h3></a><time>2025-02-01</time><p>Some words on it.</p></article>"
    '<article><a href="/2025/03/story-3"><h3>Award for our team</h3></a><time>2025-03-01</time>'
    "<p>Some words on it.</p></article></section>"
)
TEXT = (
    "<p>You will work in a small team and must have two years of experience. We offer a good salary and training. "
    "Apply with your CV.</p><ul><li>Responsible for daily work</li><li>Good communication skills</li></ul>"
)
ROWS = {
    "a box for each line": (
        '<div id="comp-k{n}x9" class="wixui-rich-text"><h2 class="font_2"><span><span>{t}</span></span>'
        '</h2></div><div id="comp-l{n}x9" class="wixui-rich-text"><p class="font_8">Leeds, UK</p></div>'
        '<div id="comp-m{n}"><a href="/{s}" class="wixui-button"><span>View Job</span></a></div>'
    ),
    "a box for the button": (
        '<div class="sqs-block html-block"><div class="sqs-block-content"><h3>{t}</h3>'
        '<p>Join our team in Leeds, full time.</p></div></div><div class="sqs-block button-block">'
        '<div class="sqs-block-content"><a href="/{s}" class="sqs-block-button-element">Learn more</a>'
        "</div></div>"
    ),
    "a file under a heading": (
        '<h3>{t}</h3><p>Full time, Leeds</p><p><a href="/files/{s}.pdf">Download job description</a></p>'
    ),
    "click here": ('<h4>{t}</h4><p>For details <a href="/{s}/">click here</a>.</p>'),
    "links in paragraphs": ('<p><a href="/{s}/">{t}</a></p>'),
    "links on lines": ('<a href="{s}.html">{t}</a><br>'),
    "a form elsewhere": (
        '<div class="elementor-column"><div class="elementor-widget">'
        '<div class="elementor-widget-container"><h4 class="elementor-heading-title">{t}</h4></div>'
        '</div><div class="elementor-widget"><div>'
        '<a class="elementor-button" href="https://forms.gle/Ab{n}dE9xQ2kLm"><span>Apply Here</span></a>'
        "</div></div></div>"
    ),
    "an empty link": (
        '<div class="card"><a class="overlay" href="/careers/{s}" aria-label="{t}"></a>'
        '<div class="t">{t}</div><div>Leeds</div></div>'
    ),
    "a table of files": (
        '<tr><td>{n}</td><td>{t}</td><td>31/01/2027</td><td><a href="/doc/{n}.pdf"><img src="pdf.png"></a></td></tr>'
    ),
    "a query": ('<li><a href="index.php?mod=hr&amp;item={n}">{t}</a><span>2026-01-0{n}</span></li>'),
    "a toggle that is a link": (
        '<div class="panel"><div class="panel-heading"><h4><a data-toggle="collapse" href="#c{n}">{t}'
        '</a></h4></div><div id="c{n}" class="collapse">{text}</div></div>'
    ),
    "a definition list each": ("<dl><dt>{t}</dt><dd>{text}</dd></dl>"),
    "one definition list": ("<dt>{t}</dt><dd>{text}</dd>"),
    "hidden text": (
        '<div class="toggle"><div class="toggle-title">{t}</div>'
        '<div class="toggle-body" style="display:none">{text}</div></div>'
    ),
    "boxes and rules": ('<div class="sqs-block"><div><h2>{t}</h2>{text}</div></div><div class="sqs-block"><hr></div>'),
    "a box for the heading": ('<div class="w"><h2>{t}</h2></div><div class="w">{text}</div>'),
    "Chinese": (
        '<div class="job"><div class="tit"><span>{t}</span><span>深圳</span><span>2人</span></div>'
        '<div class="con"><p>岗位职责：</p><p>1、负责日常工作；</p>'
        "<p>任职要求：</p><p>1、大专以上学历，两年以上经验；熟悉办公软件。"
        "</p></div></div>"
    ),
    "a board elsewhere": (
        '<div class="pos"><h5>{t}</h5>'
        '<a href="https://www.linkedin.com/jobs/view/39{n}4567890">Apply on LinkedIn</a></div>'
    ),
    "by mail": (
        '<div class="pos"><h3>{t}</h3><p>Leeds · Full time</p><a href="mailto:a@b.c?subject={t}">Apply</a></div>'
    ),
}
AROUND = {
    "a table of files": "<table><tr><th>No<th>Post<th>Closing<th>Details{}</table>",
    "a query": "<ul>{}</ul>",
    "one definition list": "<dl>{}</dl>",
}


def careers(jobs):
    listed = f"<section><h2>Current vacancies</h2><div>{jobs}</div></section>"
    return page(f"<title>Careers</title><div><h1>Careers</h1>{PERKS}{listed}{NEWS}</div>", f"{BOARD}/careers")


@pytest.mark.parametrize("titles", [["Project Manager"], ["Front of House", "Marketing", "Class A CDL"]])
@pytest.mark.parametrize("layout", ROWS)
def test_the_jobs_are_found(layout, titles):
    rows = (
        ROWS[layout].format(t=title, n=n, s=title.lower().replace(" ", "-"), text=TEXT)
        for n, title in enumerate(titles, 1)
    )
    found = suggest(careers(AROUND.get(layout, "{}").format("".join(rows))))
    assert [ad.fields["title"] for ad in found.ads] == titles


def test_with_no_jobs_the_rest_is_not_taken_for_them():
    with pytest.raises(FreshcrawlError, match="Cannot suggest"):
        suggest(careers("<p>Check back soon.</p>"))
