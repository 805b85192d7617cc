"""Decides whether a page is one ad, and finds the fields that are wanted of it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawler.config.fields import FROM_PROSE
from crawler.config.site import Layout
from crawler.extraction import notices, signs
from crawler.extraction.document import Document
from crawler.extraction.finding import descriptions, facts, layouts, words
from crawler.extraction.finding.data import Record, find_record
from crawler.extraction.finding.outline import Block, Box, Outline
from crawler.extraction.finding.titles import Title, find_title, head_of, without_company
from crawler.extraction.markup import as_markup, beyond_text, safe_html, web_address
from crawler.extraction.rules import clean_field
from crawler.extraction.scripts import carried_values

_AD_NAME = re.compile(r"(?:job|vacancy|posting|offer)s?[-_]*(?:desc|detail|body)|single[-_](?:job|vacanc|career)")
FINDABLE = ("description", "apply_url", *words.LABELS)


@dataclass
class Found:
    wanted: Sequence[str] = ()
    fields: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    layout: Layout | None = None
    """The site's, if this page added to it."""

    def lacks(self, *names: str) -> bool:
        return any(name in self.wanted and name not in self.fields for name in names)

    def add(self, found: Iterable[facts.Fact]) -> None:
        """The first value for a field stands."""
        for name, value, source in found:
            if name in self.wanted and name not in self.fields and (text := clean_field(name, value)):
                self.fields[name], self.sources[name] = text, source
                if name == "valid_through":  # no selector or JobPosting states it, so it must close no ad
                    self.fields["valid_through_source"], self.sources["valid_through_source"] = FROM_PROSE, source

    def add_description(self, text: str, markup: str, base: str, source: str) -> None:
        if "description" in self.wanted and "description" not in self.fields:
            self.add([("description", text, source)])
            self.fields |= beyond_text(safe_html(markup, base), text)
            self.sources |= dict.fromkeys(self.fields.keys() & {"description_html"}, source)

    def add_record(self, record: Record, base: str) -> None:
        markup = "".join(f"<div>{as_markup(text, is_html=True)}</div>" for text in record.texts)
        self.add_description(record.fields["description"], markup, base, "the page's data")
        self.add((name, value, "the page's data") for name, value in record.fields.items())


def find_fields(document: Document, known: Mapping[str, str], wanted: Sequence[str], layout: Layout) -> Found:
    """`known` is what selectors, a JobPosting and the list gave. A page that is not that ad gives nothing."""
    found, title = Found(wanted), known.get("title", "")
    if document.is_json:
        if wanted and (record := find_record([document.data], title)) and not record.is_closed:
            found.add_record(record, document.base)
    elif document.is_html and (
        {"title", "description", "location"} & {*wanted} or facts.has_label(document.text, wanted)
    ):
        _find_in_html(found, document, known, layout)
    return found


def _find_in_html(found: Found, document: Document, known: Mapping[str, str], layout: Layout) -> None:
    page, learned = layouts.outline_for(layout if "description" in found.wanted else Layout(), document)
    head, known_title = head_of(document), known.get("title", "")
    title = find_title(page, head, known_title, learned) if known_title else None
    lines = known.get("description", "").split("\n")
    if "description" in found.wanted:
        # Without its title, the page may be any page of the site.
        if known_title and not title:
            return _find_in_data(found, document, known_title)
        common = layouts.common_blocks(layout, page)
        body = learned or descriptions.find_body(document, page, common)
        if body and not (learned and title):
            title = find_title(page, head, known_title, body)
        lines = _read_text(found, document, page, body, title, common, bool(known_title)) if body and title else []
        if not (body and lines):
            return _find_in_data(found, document, known_title)
        if not learned and (taught := layouts.taught(layout, document, page, body)) != layout:
            found.layout = taught
    elif not known_title:
        title = find_title(page, head, "")
        title = title if title and title.score >= 2.5 and words.ad_topics(" ".join(lines)) > 1 else None
    if title is None or (title.block and _is_a_row(page, title.block)):
        return None
    found.add([("title", title.text, "a heading" if title.block else "the page's <title>")])
    found.add(facts.labelled(page))
    found.add(facts.named(page, title.block))
    lacks = "description" in found.fields and found.lacks("company", "location")
    if lacks and (record := find_record(_carried(_scripts_about(document, title.text)), title.text)):
        found.add_record(record, document.base)
    if title.block and found.lacks("company", "location", "salary", "employment_type"):
        found.add(facts.beside_title(page, title.block))
    near = page.blocks[max(title.block.at - 2, 0) : title.block.at + 4] if title.block else []
    if found.lacks("company", "location"):
        found.add(facts.in_head(head, title.text, lines, [block.text for block in near if block.zone == "main"]))
    if found.lacks("company", "location"):
        found.add(facts.in_prose(lines, [part for block in near if block is not title.block for part in block.parts]))
    if "title" in found.fields:
        found.fields["title"] = without_company(found.fields["title"], {**known, **found.fields}.get("company", ""))
    return None


def _read_text(
    found: Found, document: Document, page: Outline, body: Box, title: Title, common: set[Block], is_expected: bool
) -> list[str]:
    """The description's lines, unless the page is not one ad."""
    blocks = descriptions.read_body(page, body, title.block)
    if not _is_one_ad(document, page, title, [block for block in blocks if block not in common], is_expected):
        return []
    lines = [block.text for block in blocks]
    found.add_description("\n".join(lines), descriptions.as_html(blocks), document.base, "the page's main text")
    buttons = (
        one for one in page.blocks if one.linked and one.zone in ("main", "side") and words.APPLY.fullmatch(one.text)
    )
    targets = (web_address(document.base, href) for block in buttons for _, href, _ in block.run)
    found.add(("apply_url", url, "the link to apply") for url in targets if url)
    return lines


def _is_a_row(page: Outline, title: Block) -> bool:
    if title.heading == 1:
        return False
    among_links = title.linked and descriptions.job_links([block for block in page.blocks if block.zone == "main"])
    return bool(among_links) or descriptions.rivals(page, title) > 1


def _is_one_ad(document: Document, page: Outline, title: Title, blocks: list[Block], is_expected: bool) -> bool:
    """With a title that is expected there, a little text is enough. Otherwise it has to read like an ad."""
    text = "\n".join(block.text for block in blocks)
    sections = Counter(block.section for block in blocks if block.section)
    size = words.size(text)
    if (
        signs.is_wall_title(title.text)
        or notices.is_error_heading(title.text)
        or (size < 1000 and signs.find_wall(document))
    ):
        return False
    if (title.block and _is_a_row(page, title.block)) or _repeats(sections):
        return False
    if not is_expected and not words.ROLE.search(title.text) and descriptions.has_rows(blocks):
        return False
    links = descriptions.job_links([block for block in page.blocks if block.zone == "main"])
    is_like_a_list = len(links) > 2 and size < 150 * len(links)
    # The usual case is settled before the topics are counted, which costs more than all the rest.
    is_usual = is_expected and size >= 40 and title.block is not None
    if is_usual and (len(sections) > 1 or not (is_like_a_list or notices.closing_notice(document))):
        return True
    topics = words.ad_topics(text)
    is_whole = len(sections) > 1 or (topics >= 5 and size > 500)
    if not is_whole and is_like_a_list:
        return False
    if (not is_expected or not is_whole) and notices.closing_notice(document):
        return False
    if is_expected:
        return is_usual or topics >= 2
    if notices.not_found_notice(document) or (not is_whole and notices.no_vacancies_notice(document)):
        return False
    labels = len({name for name, _, _ in facts.labelled(page)})
    if title.score < 4 and not sections and not labels:
        return False
    evidence = min(topics, 6) + 1.5 * min(len(sections), 3) + min(labels, 3) + 3 * bool(words.ROLE.search(title.text))
    evidence += title.score >= 5
    # Whatever the page's language, its markup is named in English.
    boxes = [block.box for block in (title.block, *blocks[:1], *blocks[-1:]) if block]
    is_named = any(map(_is_named_for_an_ad, boxes)) and size > 400 and title.score >= 4
    return size >= 80 and title.score >= 1.5 and (is_named or (topics >= 2 and evidence >= 7))


def _is_named_for_an_ad(box: Box | None) -> bool:
    while box and not _AD_NAME.search(box.name):
        box = box.parent
    return box is not None


def _repeats(sections: Counter[str]) -> bool:
    """Several ads on one page each have the same headings."""
    return sum(count >= 3 for count in sections.values()) >= min(2, len(sections) or 1)


def _find_in_data(found: Found, document: Document, title: str) -> None:
    record = find_record(_carried(document.text), title)
    if record and not record.is_closed and not notices.closing_notice(document):
        found.add_record(record, document.base)


def _scripts_about(document: Document, title: str) -> str:
    """Reading all of a page's data would cost more than finding its text did."""
    plain_words = max(re.split(r"[^A-Za-z0-9 ]", title), key=len).strip()
    scripts = (
        script for script in document.tags("script") if plain_words in (text := script.text()) and "escription" in text
    )
    return "".join(script.html or "" for script in scripts)


def _carried(markup: str) -> list[Any]:
    """Without arrays, which are lists of jobs."""
    return [value for _, value in carried_values(markup) if isinstance(value, dict)]
