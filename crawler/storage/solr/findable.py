"""The further words under which a document is found: synonyms, its place in another language, and its extra fields.

They are indexed with the ad. Solr's synonym filter would give all regions one list, and a new configset for each edit.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from crawler.classifier.gazetteer import generated_rows
from crawler.classifier.text import MAX_CHARS, Phrases, fold, is_chinese, keys, tokens
from crawler.config.fields import PUBLISHED
from crawler.config.synonyms import Synonyms, parse_synonyms
from crawler.storage.documents import Settings

_WORDS = Path(__file__).with_name("words")
_JOBS = _WORDS / "jobs.txt"
_OWN = frozenset(PUBLISHED)
_MOST_ADDED = 200


class _Thesaurus:
    def __init__(self, rules: Synonyms) -> None:
        found_by: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for asked, written in rules:
            for term in written:
                plural = [f"{term}s"] if len(term) > 3 and term.isascii() else []
                for key in set().union(*map(keys, [term, *plural])):
                    found_by[key] |= dict.fromkeys(other for other in asked if other != term)
        self._phrases = Phrases(found_by)

    def others(self, text: str) -> Iterator[str]:
        """Chinese is matched as a phrase, so a term keeps the characters around it: 高级程序员 for 高级软件工程师."""
        words = tokens(fold(text))
        for hit in self._phrases.find(words):
            before = "".join(takewhile(is_chinese, reversed(words[max(hit.start - 8, 0) : hit.start])))[::-1]
            after = "".join(takewhile(is_chinese, words[hit.end : hit.end + 8]))
            yield from (f"{before}{term}{after}" for term in hit.value)


def _built_in() -> Synonyms:
    return parse_synonyms(_JOBS.read_text("utf-8"), _JOBS)


class Findable:
    def __init__(self, settings: Settings) -> None:
        own = settings.synonyms or ()
        self._titles = None if settings.synonyms is None else _Thesaurus(_built_in() + own)
        self._texts = _Thesaurus(own) if own else None

    def fields(self, doc: Mapping[str, Any]) -> dict[str, Any]:
        extra = {name: text for name, text in doc.items() if name not in _OWN and name[0] != "_"}
        found = {
            "_synonyms_": list(self._titles.others(doc.get("title", ""))) if self._titles else [],
            "_text_synonyms_": list(dict.fromkeys(self._in_texts(doc)))[:_MOST_ADDED],
            "_also_": [*_other_names(doc), *map(str, extra.values()), *filter(None, [doc.get("reference")])],
        }
        by_field = {f"_{name}_words_": str(text) for name, text in extra.items()}
        return {name: values for name, values in found.items() if values} | by_field

    def _in_texts(self, doc: Mapping[str, Any]) -> Iterator[str]:
        for name in ("company", "category", "location", "description") if self._texts else ():
            for line in doc.get(name, "").splitlines():
                for start in range(0, len(line), MAX_CHARS - 100):  # overlapping, so that no term is cut
                    yield from self._texts.others(line[start : start + MAX_CHARS])  # type: ignore[union-attr]


findable = lru_cache(4)(Findable)


def _other_names(doc: Mapping[str, Any]) -> list[str]:
    path = doc.get("location_path", ())
    # An ad from an earlier release has no country_code, but its codes show the country.
    coded = "CN" if path and path[0] in _pinyin() else path[0].partition("-")[0] if path and "-" in path[0] else None
    stated = doc.get("country_codes")
    countries = tuple(stated) if isinstance(stated, list) else (coded,) if coded else ()
    english = [name for code in path for name in _pinyin().get(code, ())] if coded == "CN" else []
    return [*english, *_translated(countries, (doc.get("location", ""), *doc.get("location_names", ())))]


@lru_cache(4096)
def _translated(countries: Sequence[str], names: Sequence[str]) -> list[str]:
    found: list[str] = []
    for country, places in filter(None, map(_places().get, countries)):
        found += country
        found += (other for name in names for hit in places.find(tokens(fold(name))) for other in hit.value)
    return list(dict.fromkeys(found))


@cache
def _places() -> dict[str, tuple[list[str], Phrases[list[str]]]]:
    """By country: its own names, and those of its places."""
    rows = defaultdict(list)
    for line in (_WORDS / "places.tsv").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            country, names = line.split("\t")
            rows[country].append(names.split("|"))
    return {
        country: (places[0], Phrases({key: names for names in places for name in names for key in keys(name)}))
        for country, places in rows.items()
    }


@cache
def _pinyin() -> dict[str, list[str]]:
    """By code, for mainland China, whose `location_names` are Chinese."""
    spelled = {row[0]: [key.lstrip("?") for key in row[4].split("|") if key.isascii()] for row in generated_rows("CN")}
    return {code: [name for name in names if name] for code, names in spelled.items()}
