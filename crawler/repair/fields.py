"""Mends the rules of one block, a list's or a detail page's, and says what was shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawler.config.patches import as_value
from crawler.config.site import Chain, Rule, Site
from crawler.repair.examples import Example, read
from crawler.repair.rules import derive, judge


@dataclass
class Draft:
    patch: dict[str, Any] = field(default_factory=dict)
    evidence: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    """The names for which no rule was found."""

    def add(self, other: "Draft") -> None:
        self.patch |= other.patch
        self.evidence += other.evidence
        self.lost += other.lost


def any_is_broken(site: Site, chains: Mapping[str, Chain], examples: Sequence[Example]) -> bool:
    return any(judge(site, name, chain, examples).is_broken for name, chain in chains.items())


def mend_rules(site: Site, block: str, chains: Mapping[str, Chain], examples: Sequence[Example]) -> Draft:
    """A rule that holds is left alone. One that cannot be mended is removed only if it now gives wrong values."""
    draft = Draft()
    for name, chain in chains.items():
        path = f"{block}.{name[1:]}" if name.startswith("=") else f"{block}.fields.{name}"
        if chain and not any(rule.select for rule in chain):
            continue
        old = judge(site, name, chain, examples)
        if old.holds:
            continue
        if found := derive(site, name, chain, examples):
            draft.patch[path] = _stated(site, found[0])
            shown = " ".join(found[1].sample.split())
            draft.evidence.append(
                f"{path} gives the known value of {found[1].right} of {found[1].expected} ads, "
                f'such as "{shown[:60]}{"…" * (len(shown) > 60)}".'
            )
            continue
        draft.lost.append(name)
        selected = tuple(rule for rule in chain if rule.select)
        if (old.wrong or not old.right) and any(read(name, selected, example) for example in examples):
            draft.patch[path] = _stated(site, tuple(rule for rule in chain if not rule.select))
        fate = "It now gives other values, and is removed" if path in draft.patch else "It is left as it is"
        draft.evidence.append(f"{path}: no selector was proved. {fate}.")
    return draft


def _stated(site: Site, chain: Chain) -> Any:
    return as_value(tuple(rule for rule in chain if rule != Rule(const=site.company)))
