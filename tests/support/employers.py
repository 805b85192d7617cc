"""Small employers' web sites of many kinds, each with the titles of the ads that it really has."""

import json
from dataclasses import dataclass, field
from html import escape
from random import Random

from crawler.config.regions import site_from_mapping
from crawler.demo.texts import write_ad
from tests.support.pdfs import pdf_of

_NEWS = {
    "Meet our senior engineer": "Priya joined us ten years ago, and tells of her years of experience on the slipway.",
    "A new home for the workshop": "After two years of building, the workshop has moved across the harbour.",
    "Our manager wins an award": "The chamber of commerce has honoured our manager for her work with schools.",
    "Open day in May": "Come and see the yard. There will be tours, a barbecue and a launch at noon.",
}
_TYPES = {"json": "application/json", "xml": "application/xml", "pdf": "application/pdf", "txt": "text/plain"}


@dataclass
class Employer:
    """`pages` are by path. ORIGIN in one stands for the site's origin."""

    seed: int
    market: str = "au"
    path: str = "/"
    """The page that `add` is given."""
    pages: dict = field(default_factory=dict)
    encoding: str = "utf-8"

    def __post_init__(self):
        self.chance = Random(self.seed)
        self.ads = [write_ad(self.market, self.seed % 50, number) for number in range(self.chance.randint(2, 7))]
        self.careers = self.chance.choice(["/careers", "/careers/", "/about/jobs.html", "/join-us", "/work-with-us"])
        self.link = self.chance.choice(["Careers", "Join us", "Work with us", "Vacancies", "We're hiring", "Jobs"])
        self.pages["/"] = self.framed("<h1>Welcome</h1><p>We have served the harbour since 1952.</p>" + self.news())

    @property
    def titles(self):
        return {ad["title"] for ad in self.ads}

    def framed(self, main, title="Kestrel Marine", head=""):
        menu = f'<a href="/">Home</a> <a href="/services">Services</a> <a href="/news">News</a> {self.anchor()}'
        return (
            f"<html><head><title>{escape(title)}</title>{head}</head><body><nav>{menu}</nav><main>{main}</main>"
            "<footer>© Kestrel Marine, 1 Slipway Road. <a href='/privacy'>Privacy</a></footer></body></html>"
        )

    def anchor(self):
        return f'<a href="{self.careers}">{escape(self.link)}</a>' if self.link else ""

    def news(self):
        for number, (title, text) in enumerate(_NEWS.items(), 2041):
            self.pages[f"/news/{number}"] = self.framed(f"<article><h1>{title}</h1><p>{text * 4}</p></article>", title)
        items = (
            f'<li><a href="/news/{number}">{title}</a> 3 May 2026</li>' for number, title in enumerate(_NEWS, 2041)
        )
        return f"<h2>News</h2><ul>{''.join(items)}</ul>"

    def text(self, ad):
        return "".join(f"<p>{escape(line)}</p>" for line in ad["description"].split("\n"))

    def posted(self, folder="/jobs/", posting=False):
        """Writes the ads' own pages. Returns each one's path and ad."""
        found = {f"{folder}{1040 + number}": ad for number, ad in enumerate(self.ads)}
        for path, ad in found.items():
            data = {"@type": "JobPosting", "title": ad["title"], "description": self.text(ad)}
            head = f'<script type="application/ld+json">{json.dumps(data)}</script>' if posting else ""
            label = "Location" if self.market == "au" else "工作地点"
            main = f"<h1>{ad['title']}</h1><p><b>{label}:</b> {ad['location']}</p><div class=text>{self.text(ad)}</div>"
            self.pages[path] = self.framed(main, ad["title"], head)
        return found.items()

    def rows(self, posted=None):
        row, around = self.chance.choice(
            [
                ('<li><a href="{}">{title}</a></li>', "<ul>{}</ul>"),
                (
                    '<div class="card"><h3>{title}</h3><p>{location}</p><a href="{}">Read more</a></div>',
                    "<div>{}</div>",
                ),
                ('<tr><td><a href="{}">{title}</a></td><td>{location}</td></tr>', "<table>{}</table>"),
            ]
        )
        return around.format("".join(row.format(path, **ad) for path, ad in posted or self.posted()))

    def list_at(self, path, main, **frame):
        self.pages[path] = self.framed(f"<h1>Careers</h1><p>We are a friendly crew.</p>{main}", "Careers", **frame)

    def serve(self, website):
        for path, page in self.pages.items():
            kind = _TYPES.get(path.partition("?")[0].rpartition(".")[2], f"text/html; charset={self.encoding}")
            if isinstance(page, str):
                page = page.replace("ORIGIN", website.origin).encode(self.encoding)
            website.reply(path, page, headers={"Content-Type": kind})
        return website.origin + self.path


def careers_page(it):
    it.path = it.careers
    it.list_at(it.careers, it.rows())


def home_page(it):
    it.list_at(it.careers, it.rows())


def job_postings(it):
    it.list_at(it.careers, it.rows(it.posted(posting=True)))


def two_links_away(it):
    it.list_at(it.careers, '<h2>Why us</h2><p>Good tools.</p><a href="/p/17">See our current openings</a>')
    it.list_at("/p/17", it.rows())


def behind_about_us(it):
    it.list_at(it.careers, it.rows())
    it.pages["/who"] = it.framed("<h1>About us</h1><p>A family firm.</p>")
    it.pages["/"] = it.pages["/"].replace(it.anchor(), '<a href="/who">About us</a>')


def teaser_on_home_page(it):
    it.ads += [write_ad("au", 7, number) for number in range(10, 13)]
    it.list_at(it.careers, it.rows())
    it.pages["/"] = it.framed(f"<h1>Welcome</h1><h2>Latest roles</h2>{it.rows(list(it.posted())[:2])}")


def iframe(it):
    it.list_at(it.careers, '<iframe src="/widget/7"></iframe>')
    it.pages["/widget/7"] = f"<html><body>{it.rows()}</body></html>"


def hiring_system(it):
    jobs = [
        {"id": path[-4:], "title": ad["title"], "absolute_url": f"ORIGIN{path}", "content": escape(it.text(ad))}
        for path, ad in it.posted()
    ]
    [start] = site_from_mapping("it", {"preset": "greenhouse", "board": "kestrel"}, variables={}).starts
    it.pages["/" + start.url.split("/", 3)[3]] = json.dumps({"jobs": jobs, "meta": {"total": len(jobs)}})
    it.list_at(it.careers, '<div id="board"></div><script>load("ORIGIN/v1/boards/kestrel/jobs")</script>')


def feed(it):
    items = (f"<item><title>{ad['title']}</title><link>ORIGIN{path}</link></item>" for path, ad in it.posted())
    it.pages["/f.xml"] = f"<rss><channel><title>Jobs</title>{''.join(items)}</channel></rss>"
    it.list_at(it.careers, "<div id=board></div>", head='<link rel=alternate type="application/rss+xml" href="/f.xml">')


def sitemap(it):
    paths = ["/", "/news/2041", *(path for path, _ in it.posted())]
    it.pages["/map.xml"] = f"<urlset>{''.join(f'<url><loc>ORIGIN{path}</loc></url>' for path in paths)}</urlset>"
    it.pages["/robots.txt"] = "User-agent: *\nSitemap: ORIGIN/map.xml\n"
    it.pages["/"] = it.pages["/"].replace(it.anchor(), "")


def inline_ads(it):
    it.list_at(it.careers, "".join(f"<section><h2>{ad['title']}</h2>{it.text(ad)}</section>" for ad in it.ads))


def single_ad(it):
    it.ads = it.ads[:1]
    [(path, _)] = it.posted(posting=bool(it.seed % 2))
    it.pages[it.careers] = it.pages.pop(path)


def list_of_one(it):
    it.ads = it.ads[:1]
    it.list_at(it.careers, it.rows())


def pdf_ads(it):
    for number, ad in enumerate(it.ads):
        it.pages[f"/files/role-{number}.pdf"] = pdf_of(ad["title"], *ad["description"].split("\n"))
    links = (f'<li><a href="/files/role-{number}.pdf">{ad["title"]}</a></li>' for number, ad in enumerate(it.ads))
    it.list_at(it.careers, f"<ul>{''.join(links)}</ul>")


def _records(it):
    return json.dumps(
        {"jobs": [{"title": ad["title"], "url": path, "city": ad["location"]} for path, ad in it.posted()]}
    )


def script_data(it):
    it.list_at(it.careers, f'<div id="app"></div><script>window.__STATE__ = {_records(it)};</script>')


def json_api(it):
    it.pages["/api/jobs.json"] = _records(it)
    it.list_at(it.careers, '<div id="app"></div><script>fetch("/api/jobs.json").then(draw)</script>')


def several_pages(it):
    it.ads = [write_ad("au", it.seed % 50, number) for number in range(9)]
    posted = list(it.posted())
    for page, path in enumerate([it.careers, f"{it.careers}?page=2"]):
        it.chance.seed(it.seed)
        more = "" if page else '<a href="?page=2">Next</a>'
        it.list_at(path, it.rows(posted[5 * page : 5 * page + 5]) + more)


def chinese_in_gbk(it):
    it.ads, it.market, it.encoding = [write_ad("cn", it.seed % 50, number) for number in range(4)], "cn", "gbk"
    it.careers, it.link = "/rczp.asp", "人才招聘"
    it.pages["/"] = it.framed("<h1>欢迎</h1>" + it.news()).replace("©", "")
    it.list_at(it.careers, it.rows())
    it.pages = {path: page.replace("©", "") for path, page in it.pages.items()}


def no_vacancies(it):
    it.ads = []
    it.list_at(it.careers, "<p>There are no current vacancies.</p>" + it.news() * (it.seed % 2))


KINDS = (
    *(careers_page, home_page, job_postings, two_links_away, behind_about_us, teaser_on_home_page, iframe),
    *(hiring_system, feed, sitemap, inline_ads, single_ad, list_of_one, pdf_ads, script_data, json_api),
    *(several_pages, chinese_in_gbk, no_vacancies),
)


def employer(kind, seed=1):
    kind(made := Employer(seed))
    return made
