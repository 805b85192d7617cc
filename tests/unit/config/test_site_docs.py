"""The manual and the JSON Schemas say what the loader does."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from crawler.config import blocks, preset, region_file, rules, site_file, starts
from crawler.config.bundled import bundled
from crawler.config.schema import region_schema, schema_files, site_schema
from crawler.config.urls import SESSION_PARAMS, TRACKING_PARAMS

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "reference/sites.md").read_text()
GUIDE = (DOCS / "guides/first-board.md").read_text()
EXAMPLES = re.findall(r"```yaml\n# (\S*website\.\S+)\n(.*?)```", GUIDE + MANUAL, re.S)


@pytest.mark.parametrize("name", schema_files())
def test_the_published_schema_is_current(name):
    jsonschema.Draft7Validator.check_schema(json.loads(schema_files()[name]))
    assert (DOCS / name).read_text() == schema_files()[name], "run: python -m crawler.config.schema docs"


def test_the_schemas_accept_every_shipped_file():
    site, region = jsonschema.Draft7Validator(site_schema()), jsonschema.Draft7Validator(region_schema())
    shipped = [*bundled("regions").glob("*/crawl/*.yaml"), *Path(preset.__file__).parent.glob("presets/*.yaml")]
    assert len(shipped) > 6
    for text in [*(file.read_bytes() for file in shipped), *(text for _, text in EXAMPLES)]:
        site.validate(yaml.safe_load(text))
    for file in bundled("regions").glob("*/region.yaml"):
        region.validate(yaml.safe_load(file.read_bytes()))


@pytest.mark.parametrize("wrong", [{"dpeth": 1}, {"delay": 5}, {"frontpage": {"next": {"pge": "p"}}}, {"preset": "x"}])
def test_the_schema_refuses_slips(wrong):
    assert not jsonschema.Draft7Validator(site_schema()).is_valid(wrong)


def test_every_example_in_the_manual_loads(project, monkeypatch):
    monkeypatch.setenv("BOARD_TOKEN", "s3cret")
    for name in ("frontpage/list.xml", "linkpage/ad.xml"):
        project.write(name, "<config/>")
    assert len(EXAMPLES) > 5
    for _, text in EXAMPLES:
        assert project.site(text).starts
        assert not project.region().problems


def test_the_manual_names_every_key():
    tables = (
        region_file.REGION_KEYS,
        site_file.SITE_KEYS,
        site_file.STRUCTURE_KEYS,
        starts.REQUEST_KEYS,
        rules.RULE_KEYS,
    )
    tables += (blocks.FRONTPAGE_KEYS, blocks.LINKPAGE_KEYS, preset.preset_names(), SESSION_PARAMS, TRACKING_PARAMS)
    assert [name for table in tables for name in table if f"`{name}`" not in MANUAL] == []
