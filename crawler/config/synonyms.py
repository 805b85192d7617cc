"""conf/synonyms.txt, in Solr's format."""

import re
from pathlib import Path

from crawler.config.errors import BrokenFile, Problem
from crawler.config.textfile import read_text

FILE_NAME = "synonyms.txt"
MAX_RULES = 20_000
MAX_TERMS = 100
MAX_TERM = 100

Synonyms = tuple[tuple[tuple[str, ...], tuple[str, ...]], ...]
"""Pairs of what is searched for, and what that finds."""

_SEPARATOR = re.compile(r"(?<!\\)[,;\t，；、]")
_ARROW = re.compile("[=＝][>＞]")


def load_synonyms(conf: Path) -> Synonyms:
    """Empty if there is no file. Raises BrokenFile."""
    files = sorted(file for file in conf.glob("[Ss]*") if file.name.lower() == FILE_NAME)
    return parse_synonyms(read_text(files[0]), files[0]) if files else ()


def parse_synonyms(text: str, file: Path) -> Synonyms:
    rules: list[tuple[tuple[str, ...], tuple[str, ...]]] = []
    problems = []
    for number, line in enumerate(text.splitlines(), 1):
        sides = [_terms(side) for side in _ARROW.split(re.sub(r"(?:^|\s)#.*", "", line))]
        if sides == [()]:
            continue
        if len(sides) > 2 or not all(sides) or sum(map(len, sides)) < 2:
            problems.append(Problem(file, number, 'write "chef, cook" for equals, or "sparky => electrician".'))
        elif any(len(side) > MAX_TERMS or max(map(len, side)) > MAX_TERM for side in sides):
            problems.append(Problem(file, number, f"a line may have {MAX_TERMS} terms of {MAX_TERM} characters."))
        elif len(rules) == MAX_RULES:
            raise BrokenFile([Problem(file, number, f"the file may have up to {MAX_RULES:,} rules.")])
        else:
            rules.append((sides[0], sides[-1]))
    if problems:
        raise BrokenFile(problems[:20])
    return tuple(rules)


def check_synonyms(conf: Path) -> tuple[Problem, ...]:
    try:
        load_synonyms(conf)
    except BrokenFile as error:
        return error.problems
    return ()


def _terms(side: str) -> tuple[str, ...]:
    terms = (" ".join(term.replace("\\", "").split()).strip('"“” ') for term in _SEPARATOR.split(side))
    return tuple(dict.fromkeys(filter(None, terms)))
