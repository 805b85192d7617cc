"""Finds an ad's fields in text that has no markup, such as a PDF's."""

from collections.abc import Sequence

from crawler.extraction.finding import facts, words
from crawler.extraction.finding.page import Found
from crawler.extraction.finding.titles import could_be_title

_OPENING = 12


def find_in_text(text: str, title: str, wanted: Sequence[str]) -> Found:
    """`title` is the link's, which may be no more than "Download". Text that is no ad gives nothing."""
    lines = text.split("\n")
    has_title = bool(title) and could_be_title(title)
    found = Found([name for name in wanted if name != "title" or not has_title])
    labelled = list(facts.in_lines(lines))
    short = (one for one in lines[:_OPENING] if words.size(one) < 100 and could_be_title(one))
    headings = [value for name, value, _ in labelled if name == "title"] + list(filter(words.ROLE.search, short))
    is_named = bool(words.ROLE.search(title) or headings)
    if not (has_title or headings) or words.ad_topics(text) + len(labelled) + 2 * (is_named + has_title) < 4:
        return found
    found.add(("title", heading, "the PDF's opening") for heading in headings)
    found.add([("description", text, "the PDF's text"), *labelled])
    return found
