import pytest

from crawler.config.errors import FreshcrawlError
from crawler.config.site_file import RegionDefaults, read_site
from crawler.config.yamlfile import read_yaml
from crawler.repair import editing

PATCH = {"frontpage.items": "div.card", "frontpage.fields.title": "h3", "linkpage.fields.description": "#body"}


@pytest.fixture
def edit(tmp_path):
    def apply(text, patch=PATCH, encoding="utf-8"):
        file = tmp_path / "crawl/website.jobs.yaml"
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode(encoding))
        around = RegionDefaults({"TOKEN": "s3cret"}, tmp_path)
        editing.apply(read_site("jobs", file, read_yaml(file), around)[0], patch, around)
        assert [path.name for path in file.parent.iterdir()] == [file.name]
        return file.read_bytes().decode()

    return apply


def test_comments_and_other_keys_stay(edit):
    before = """# 港口職位
start: http://a.hk/?key=${TOKEN}
frontpage:
    items: li.job   # one per ad
    # the pay is often missing
    fields:
        title:
            select: a  # the first link
            re: (.+)
        salary: .pay  # by the month

delay: 2s
"""
    after = """# 港口職位
start: http://a.hk/?key=${TOKEN}
frontpage:
    items: div.card   # one per ad
    # the pay is often missing
    fields:
        title: h3
        # the first link
        # by the month

delay: 2s
linkpage:
  fields:
    description: '#body'
"""
    patch = PATCH | {"frontpage.fields.salary": None}
    assert edit(before, patch) == after
    assert edit(before.replace("\n", "\r\n"), patch, "utf-8-sig") == after.replace("\n", "\r\n")


def test_brackets_tabs_and_other_spellings_are_edited_in_place(edit):
    text = edit(
        "start: http://a.hk/\nFrontpage:\n\tItems: li\n\tfields: {url: a, title: b}\nlinkpage: {}",
        PATCH | {"frontpage.link": "a[href]"},
    )
    assert "Items: div.card\n  fields: {url: 'a[href]', title: h3}\nlinkpage: {fields: {description: '#body'}}" in text


def test_a_shared_block_is_copied_in_and_left_as_it_is(edit, tmp_path):
    (tmp_path / "frontpage").mkdir()
    (shared := tmp_path / "frontpage/cards.yaml").write_text("items: li  # rows\nnext: a.next\n")
    text = edit("start: http://a.hk/\nfrontpage: cards.yaml\n", {"frontpage.items": "div"})
    assert text == "start: http://a.hk/\nfrontpage:\n  items: div  # rows\n  next: a.next\n"
    assert shared.read_text() == "items: li  # rows\nnext: a.next\n"


def test_a_preset_is_overridden(edit):
    text = edit(
        "preset: lever\nboard: acme\n", {"frontpage.fields.title": "json:name", "frontpage.fields.posted": None}
    )
    assert text.endswith(
        "frontpage:\n  fields:\n    title: json:name\n    posted: null\n".replace("json:name", "'json:name'")
    )


def test_an_edit_that_would_change_something_else_is_not_made(edit, tmp_path):
    text = "start: http://a.hk/\nfrontpage: {items: li, fields: {title: &t h1}}\nlinkpage: {fields: {title: *t}}\n"
    with pytest.raises(FreshcrawlError, match="left as it is"):
        edit(text, {"frontpage.fields.title": "h3"})
    assert (tmp_path / "crawl/website.jobs.yaml").read_text() == text
