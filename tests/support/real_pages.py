"""The saved pages of real boards: each one's site definition, and what it must give."""

import csv
from dataclasses import dataclass
from pathlib import Path

import yaml

from crawler.config.regions import site_from_mapping
from crawler.extraction.records import Page
from tests.support.shared_data import SHARED_DATA

PAGES = SHARED_DATA / "pages"
DEFINITIONS = Path(__file__).resolve().parents[1] / "data" / "real_sites"

# A file's name starts with its site's, apart from these.
_SITES = {"successfactors_graincorp_list.html": "graincorp", "zhaopin_list_rendered.html": "zhaopin_campus"}
_OUTCOMES = {
    "jobsdb_hk_browser_upgrade.html": "blocked",
    "51job_interstitial_gb2312.html": "blocked",
    "lagou_list_js_shell.html": "blocked",
    "asus_list_empty.html": "empty",
    "successfactors_graincorp_list.html": "broken",
    "asus_detail_gone.html": "expired",
    "icims_detail_gone.html": "expired",
    "successfactors_detail_gone.html": "expired",
}
# The index gives no count for these two; the figures are model-labelled.
_COUNTS = {"indeed_list_graphql.json": 5, "zhaopin_list_rendered.html": 60}
_CONTENT_TYPES = {".html": "text/html", ".json": "application/json", ".xml": "application/rss+xml"}


@dataclass(frozen=True)
class RealPage:
    file: str
    kind: str
    """list, api, feed or detail."""
    site: str
    outcome: str
    ads: int
    """Rows on a list, repeats included."""
    fields: dict
    """A detail page's title, company and location."""

    @property
    def path(self):
        return PAGES / self.file

    @property
    def definition(self):
        return DEFINITIONS / f"website.{self.site}.yaml"

    @property
    def content_type(self):
        return _CONTENT_TYPES[self.path.suffix]

    def load_site(self, base="http://127.0.0.1:9"):
        mapping = yaml.safe_load(self.definition.read_text(encoding="utf-8"))
        return site_from_mapping(self.site, mapping, variables={"REAL_PAGES": base})

    def page(self, base="http://127.0.0.1:9"):
        return Page(f"{base}/{self.file}", self.path.read_bytes(), headers=(("Content-Type", self.content_type),))


def real_pages():
    """Every file of index.tsv; none where the pages are absent."""
    if not PAGES.is_dir():
        return []
    with (PAGES / "index.tsv").open(encoding="utf-8", newline="") as index:
        return [
            RealPage(
                file=row["file"],
                kind=row["kind"],
                site=_SITES.get(row["file"], row["file"].partition("_")[0]),
                outcome=_OUTCOMES.get(row["file"], "ok"),
                ads=int(row["ads"] or _COUNTS.get(row["file"], 0)),
                fields={name: row[name] for name in ("title", "company", "location") if row[name]},
            )
            for row in csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]
