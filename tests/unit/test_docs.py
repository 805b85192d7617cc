"""The manual links only to what exists, and its tables of the code are true."""

import re
import tomllib
from pathlib import Path

import pytest

from crawler.lifecycle.transitions import Cause
from crawler.storage.ads import State

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ARCHITECTURE = ROOT / "docs/design/architecture.md"
LIFECYCLE = ROOT / "docs/design/lifecycle.md"


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def table(page, heading):
    """The cells of the first table under the heading, without its header."""
    rows = re.search(r"(?:^\|.*\n)+", prose(page).split(f"\n## {heading}\n")[1], re.MULTILINE)[0].splitlines()
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in rows[2:]]


def states(cell):
    named = {State(name) for name in re.findall(r"`(\w+)`", cell)}
    return set(State) - {State.MERGED} - named if cell.startswith("any") else named


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {ROOT / link.partition("#")[0] for link in relative_links(readme)} == set()


def test_the_architecture_page_has_every_package_in_its_layer():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    (layers,) = (one["layers"] for one in settings["tool"]["importlinter"]["contracts"] if one["type"] == "layers")
    expected = {name: number for number, layer in enumerate(reversed(layers), 1) for name in layer.split(" | ")}
    assert {package.strip("`"): int(layer) for layer, package, _ in table(ARCHITECTURE, "Packages")} == expected


def test_the_architecture_page_names_only_files_that_exist():
    paths = re.findall(r"`((?:crawler|sql|tests)/[a-z_/.]*)`", prose(ARCHITECTURE))
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_lifecycle_page_has_every_state():
    assert sorted(row[0].strip("`") for row in table(LIFECYCLE, "States")) == sorted(State)


def test_the_lifecycle_page_has_every_cause_with_its_states():
    stated = [
        (cause.strip("`"), states(start), states(end)) for cause, start, end, _ in table(LIFECYCLE, "Transitions")
    ]
    assert stated == [(cause, cause.rule.allowed_from, {cause.rule.to}) for cause in Cause]
