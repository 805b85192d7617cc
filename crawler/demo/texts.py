"""Writes ads. The same arguments always give the same ad, and other arguments never give a copy of it."""

import random
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

SEEDS = 256
_SYLLABLES = 3
_STRIDE = 48_271  # shares no factor with the number of names, so stepping by it visits each once


def write_ad(market: str, seed: int, number: int) -> dict[str, str]:
    """The raw fields of ad `number` of the board that has `seed`, for a market of texts.toml."""
    local, words = _material(market)
    chance = random.Random(number * SEEDS + seed)
    turn, which = divmod(number + seed, len(words["roles"]))
    role = words["roles"][which]
    name = _name(words["syllables"].split(), turn * SEEDS + seed, which)
    company = (f"{name} " if name.isascii() else name) + role["trade"]
    location = chance.choice(local["places"])
    if "company" in local:
        company, location = local["company"], local["places"][number % len(local["places"])]
    low = (role["pay"] + chance.randrange(6)) * local["pay"]["unit"]
    lines = [
        words["opening"].format(company=company, location=location),
        words["duties"],
        *chance.sample(role["duties"], 5),
        words["needs"],
        *role["needs"],
        *chance.sample(words["offers"], 2),
    ]
    return {
        "title": chance.choice(words["levels"]) + role["title"],
        "company": company + local.get("suffix", ""),
        "location": location,
        "salary": local["pay"]["form"].format(low=low, high=low + 4 * local["pay"]["unit"]),
        "description": "\n".join(lines),
    }


def _name(syllables: list[str], index: int, role: int) -> str:
    """A name that no other index gets for this role."""
    names = len(syllables) ** _SYLLABLES
    laps, place = divmod(index, names)
    digits = laps * names + (place + 17_389 * role + 1) * _STRIDE % names
    parts: list[str] = []
    while digits or len(parts) < _SYLLABLES:
        digits, digit = divmod(digits, len(syllables))
        parts.append(syllables[digit])
    return "".join(parts).capitalize()


@cache
def _material(market: str) -> tuple[dict[str, Any], dict[str, Any]]:
    source = Path(__file__).with_name("texts.toml").read_text(encoding="utf-8")
    material = tomllib.loads(source)
    local = material["markets"][market]
    if local.get("traditional"):
        import opencc

        material = tomllib.loads(opencc.OpenCC("s2tw").convert(source))
    return local, material[local["language"]]
