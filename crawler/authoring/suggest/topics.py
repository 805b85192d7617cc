"""What each part of a page is about, going by the heading that it stands under."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from crawler.extraction.document import Document
from crawler.extraction.finding.outline import Block, Outline, outline_of

JOBS, UNKNOWN, OTHER = 1, 0, -1

_JOBS = re.compile(
    r"""\W*(?:(?:(?:our|all|current(?:ly)?|open|available|latest|active|job|career|employment|explore|browse|view)\ )+
        (?:vacanc(?:y|ies)|positions?|openings?|roles?|opportunit(?:y|ies)|jobs|listings
    |postings)(?:\ (?:at|with|in)\ .{1,40})?
    |current\ \w+\ (?:opportunities|openings|vacancies)|vacancies|openings
    |(?:positions|roles|jobs)\ (?:available|open|vacant)|situations\ vacant|job\ board|now\ hiring
    |(?:aktuelle|offene|unsere)\ stellen\w*|stellenangebote|(?:nos\ )?offres\ d.emploi|postes\ [aà]\ pourvoir
    |vacantes|vagas.{0,12}
    |ofertas\ de\ (?:empleo|trabajo)|(?:openstaande\ )?vacatures|posizioni\ aperte|lediga\ (?:jobb|tjänster)
    |volné\ pozice
    |.{0,4}(?:[职職]位空缺|(?:招聘|在招|[热熱]招)[职職岗崗][位缺]|[职職][位缺]列表)|募集(?:職種|中の.{2,6})
    |채용\ ?공고)[\W\d]*""",
    re.I | re.X,
)
_OTHER = re.compile(
    r"""\W*(?:(?:(?:our|the|latest|recent|company|related|more|featured|from|in|meet|upcoming|employee|core)\ )*
        (?:news|blogs?|articles|posts|insights|stories|press|events|testimonials|team|leadership|people|founders|staff
          |values|culture|perks|benefits|products|services|projects|offices|faqs?|resources
    |case\ studies)(?:\ (?:&|and)\ \w+)?
    |why\ .{3,40}|life\ at\ .{1,30}|what\ our\ .{1,30}\ say.{0,20}|hear\ from\ .{1,30}|frequently\ asked\ questions
    |(?:our|the)\ (?:hiring|recruitment|interview|application)\ process|how\ we\ hire
    |.{0,4}(?:新[闻聞].{0,2}|[动動][态態]|消息|[团團][队隊]|[产產]品.{0,2})|aktuelles|actualités|noticias)\W*""",
    re.I | re.X,
)


@dataclass(frozen=True)
class Topics:
    page: Outline
    by_block: list[int]
    starts: dict[int, int]

    def of_block(self, block: Block) -> int:
        return self.by_block[block.at]

    def of(self, node: LexborNode) -> int:
        at = self.starts.get(node.mem_id, len(self.by_block))
        return self.by_block[at] if at < len(self.by_block) else UNKNOWN


def topics_of(document: Document) -> Topics:
    page = outline_of(document.html)
    topics = [UNKNOWN] * len(page.blocks)
    titled = (one for one in page.blocks if (one.heading or one.bold) and one.zone == "main" and one.size < 80)
    headings = [(one, topic) for one in titled if not one.linked and (topic := _topic(one))]
    for heading, topic in headings[:200]:
        end = _end(page, heading, topic)
        topics[heading.at : end] = [UNKNOWN] + [topic] * (end - heading.at - 1)
    return Topics(page, topics, {box.node.mem_id: box.start for box in page.boxes})


def _topic(heading: Block) -> int:
    if _JOBS.fullmatch(heading.text):
        return JOBS
    # Lower down, "Benefits" or "Our team" is more likely part of an ad. And an h1 may be the careers page's own.
    is_a_part = heading.heading == 2 or (heading.heading > 2 and not heading.section)
    return OTHER if is_a_part and _OTHER.fullmatch(heading.text) else UNKNOWN


def _end(page: Outline, heading: Block, topic: int) -> int:
    """A heading often has a wrapper of its own, with a line of introduction."""
    box = heading.box
    while box.parent and (box.end <= heading.at + 1 or (topic == JOBS and _is_only_an_opening(page, heading, box.end))):
        box = box.parent
    if topic == JOBS:
        return box.end
    following = page.blocks[heading.at + 1 : box.end]
    return next((block.at for block in following if 0 < block.heading <= heading.heading), box.end)


def _is_only_an_opening(page: Outline, heading: Block, end: int) -> bool:
    return end == heading.at + 2 and not any(href for _, href, _ in page.blocks[end - 1].run)
