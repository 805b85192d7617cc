"""What a step's counts say about sites whose selectors may have broken."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.extraction.containment import OVERRAN
from crawler.extraction.lists import OUTAGE
from crawler.extraction.records import Page
from crawler.extraction.signs import SHELL
from crawler.storage import lists, repairs, segments
from crawler.storage.blobs import Damaged
from crawler.storage.keys import digest
from crawler.storage.lists import ListRow
from crawler.storage.repairs import Cause


@dataclass(frozen=True)
class Suspect:
    cause: Cause
    symptom: str
    page: Page | None = None
    """The first page of its list, if this step has stored it."""


def suspects(context: StepContext, counts: Counts) -> dict[int, Suspect]:
    found = {}
    for name, its in counts.sites.items():
        site_id = context.site_ids.get(name, 0)
        row = context.rows.get(site_id)
        if row is None or row.kind != "board":
            continue
        kinds = ("broken", "unreadable", "blocked")
        said = [kind for kind in kinds if (name, kind) in counts.problems]
        is_broken = any(kind != "blocked" or SHELL in counts.problems[name, kind] for kind in said)
        if any(words in counts.problems[name, kind] for kind in said for words in (OVERRAN, OUTAGE)):
            continue  # its own code hangs, or its board is down: other selectors would not help
        has_changed = its["list_pages"] > its["pages_unchanged"]
        if is_broken and its["lists_failed"]:
            found[site_id] = _of_list(context, site_id)
        elif is_broken:
            found[site_id] = Suspect("pages", "unreadable")
        elif lost := _lost_fields(context, site_id, its):
            found[site_id] = Suspect("pages", f"lost {' '.join(lost)}")
        elif has_changed and not row.searchable and (site := context.sites.get(site_id)) and site.is_waiting:
            found[site_id] = _of_list(context, site_id, "scan")  # its notice may stay beside the first ad
    return found


def list_to_try(rows: Sequence[ListRow]) -> ListRow:
    """Of a site's lists: a broken one, and one that has been read before."""
    return min(rows, key=lambda row: (row.problem is None, row.scanned_at is None, row.id))


def _of_list(context: StepContext, site_id: int, role: segments.Role = "trouble") -> Suspect:
    row = list_to_try(lists.of_sites(context.db, [site_id]))
    places = segments.places(context.db, role, [row.id]).get(row.id, ())
    try:
        page = places[-1].read(context.blobs).revealed(context.sites[site_id].secrets).page if places else None
    except Damaged:
        page = None
    is_first = role == "scan" or (row.problem or "").startswith(f"{row.url}: ")
    return Suspect("list", f"list {digest(page.body) if page else 0:x}", page if is_first else None)


def _lost_fields(context: StepContext, site_id: int, counts: Counter[str]) -> list[str]:
    """Those that have left the list's rows, or that its ads have always had and those of this step lack."""
    lost = [name.removeprefix("lost:") for name, count in counts.items() if name.startswith("lost:") and count > 1]
    site = context.sites.get(site_id) if counts["extracted"] else None
    lacking = {name for name in site.detail_fields if not counts[f"filled:{name}"]} if site else set()
    return sorted({*lost, *(lacking & repairs.usual_fields(context.db, site_id) if lacking else ())})
