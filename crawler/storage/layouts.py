"""What each site's ads have taught about its pages."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

from crawler.config.site import Layout
from crawler.storage.db import Database, as_ids


@dataclass(frozen=True)
class _Row:
    site_id: int
    selectors: list[str]
    common: list[int]


def of_sites(db: Database, site_ids: Collection[int]) -> dict[int, Layout]:
    rows = db.rows(_Row, "layouts.of_sites", site_ids=as_ids(site_ids)) if site_ids else []
    return {row.site_id: Layout(tuple(row.selectors), tuple(row.common)) for row in rows}


def save(db: Database, layouts: Mapping[int, Layout]) -> None:
    db.write("layouts.save", ({"site_id": site_id, **asdict(layout)} for site_id, layout in layouts.items()))
