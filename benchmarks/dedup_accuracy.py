"""Precision, recall and cost of finding copies: python -m benchmarks.dedup_accuracy [--pairs N] [--seed N]

Each pair is built at run time from a real ad or a demo ad, by a change that is model-labelled as keeping the job or
making another. A pair is classified and grouped as in a cycle, so it is found only if it shares a band.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import opencc

from crawler.classifier import Classifier
from crawler.config import clock
from crawler.config.region import Region
from crawler.demo.texts import write_ad
from crawler.duplicates.groups import Candidate, winners_of
from crawler.duplicates.match import Fingerprint
from crawler.extraction.ads import read_ad
from crawler.extraction.lists import read_list
from crawler.extraction.records import Cursor
from tests.support.real_pages import real_pages

Ad = dict[str, str]

PRECISION, RECALL = 0.99, 0.95

_HEADERS = {
    "en": ["Posted on Harbour Jobs, the first stop for your next role.", "Job description", "Featured this week!"],
    "zh": ["本职位由青竹招聘认证发布。", "职位描述", "本周热门"],
}
_FOOTERS = {
    "en": [
        "To apply, send your CV with your present and expected salary. Only shortlisted candidates will be contacted.",
        "All information is kept in strict confidence and destroyed after six months.",
        "Never pay money or give bank details in order to get work. Report anything suspicious to our trust team.",
        "We are an equal opportunity employer. People of every age, faith and ability are welcome, and we will adjust "
        "the interview to your needs. Personal data is used for recruitment only, as our privacy policy explains.",
        "Share this with a friend. Save it for later. Get similar vacancies by email every morning.",
    ],
    "zh": [
        "有意者请投递简历，并注明期望薪资及到岗时间。",
        "以担保或任何理由索取财物、扣押证照均涉嫌违法，一经发现请立即举报。",
        "所有资料绝对保密，只作招聘用途，并于六个月后销毁。",
        "扫码下载客户端，随时与老板直接沟通。",
    ],
}
_ABOUT = {
    "en": "Founded in 1987, we have grown from one rented room to eleven offices across the Pacific. We are owned by "
    "our staff, keep our promises to customers, and give a twentieth of our profit to the towns where we work.",
    "zh": "本公司成立于一九八七年，在全国设有十一家分支机构，坚持诚信经营、客户至上，"
    "连续多年获评最佳雇主，并把部分利润回馈社区。",
}
_ADDED = {"en": "Interviews start on 14 March.", "zh": "三月十四日起安排面试。"}
_SUFFIXES = {"en": [" Ltd", " Limited", " Co., Ltd.", " Pty Ltd", ", Inc."], "zh": ["有限公司", "股份有限公司"]}
_PLACES = [("Sydney NSW", "North Sydney NSW"), ("Richmond VIC", "Richmond NSW"), ("深圳-南山区", "深圳-福田区")]
_TITLES = [("Senior {}", "{}"), ("{} (C++)", "{} (C#)"), ("{} II", "{} III"), ("{} #41", "{} #14"), ("高级{}", "{}")]
_SAME_PAY = [
    ("HK$20,000 - HK$25,000 per month", "20k-25k"),
    ("$20,000 - $25,000 per month", "$240,000 - $300,000 per annum"),
    ("月薪 2万-2.5万", "From $20,000 a month"),
    ("$31,685 per month", "$32K"),
    ("$18,000 per month", "Negotiable"),
    ("$18,000 per month", ""),
]
_OTHER_PAY = [("10k-20k", "2k-3k"), ("$20,000 - $24,000", "$22,000 - $26,000"), ("$65 per hour", "$70 per hour")]
_SAME_TYPE = [("Full time", "FULL_TIME"), ("全職", "Permanent"), ("Contract/Temp", "Temporary"), ("Part time", "")]
_OTHER_TYPE = [("Full time", "Casual"), ("全职", "兼职"), ("Full time", "Full-time internship")]
_REFERENCES = {
    "en": ["Ref: HW-{}", "Job reference no. {}/26", "Requisition ID: R{}", "Please quote Ref. No. AC/{}."],
    "zh": ["职位编号：A{}", "參考編號: HR-{}", "岗位代码 {}"],
}
_SMALL_PRINT = {
    "en": [
        ("This is a day shift.", "This is a night shift."),
        ("You will work on Ward 7.", "You will work on Ward 9."),
        ("The shop is at 12 High Street.", "The shop is at 210 High Street."),
        ("The round covers postcode 3121.", "The round covers postcode 3122."),
        ("You will be based in Dubbo.", "You will be based in Orange."),
    ],
    "zh": [("本岗位上白班。", "本岗位上夜班。"), ("门店位于人民路12号。", "门店位于人民路210号。")],
}
_TRADITIONAL, _SIMPLIFIED = opencc.OpenCC("s2hk"), opencc.OpenCC("t2s")


def real_ads() -> list[Ad]:
    found: dict[str, Ad] = {}
    for saved in real_pages():
        site, page = saved.load_site(), saved.page()
        if saved.kind == "detail":
            candidates = [read_ad(site, page, {}).fields]
        else:
            candidates = [entry.fields for entry in read_list(site, Cursor(site.starts[0]), page).entries]
        for fields in candidates:
            if fields.get("title") and len(fields.get("description", "").encode()) >= 400:
                found[fields["description"]] = {"company": saved.site, "location": "Remote", **fields}
    return list(found.values())


def demo_ads() -> list[Ad]:
    """One of each role per market."""
    return [write_ad(market, 0, number) for market in ("au", "hk", "hk-zh", "cn") for number in range(7)]


def language(ad: Ad) -> str:
    return "zh" if len(ad["description"].encode()) > 1.5 * len(ad["description"]) else "en"


def _with_line(ad: Ad, line: str) -> Ad:
    return {**ad, "description": f"{ad['description']}\n{line}"}


class Changes:
    """Ways to make a pair from one ad."""

    def __init__(self, chance: random.Random, ads: list[Ad]) -> None:
        self._chance = chance
        self._ads = ads

    def boilerplate(self, ad: Ad) -> tuple[Ad, Ad]:
        return self._on_a_board(ad), self._on_a_board(ad)

    def company_suffix(self, ad: Ad) -> tuple[Ad, Ad]:
        stem = ad["company"].removesuffix("有限公司")
        one, other = self._chance.sample(["", *_SUFFIXES["en" if stem.isascii() else "zh"]], 2)
        return {**ad, "company": stem + one}, {**ad, "company": stem + other}

    def spacing_case_and_script(self, ad: Ad) -> tuple[Ad, Ad]:
        joint = self._chance.choice([" ", "", "\r\n\r\n", "\n• ", "\u3000", "\xa0"])
        case = self._chance.choice([str, str.upper, str.lower])
        script = self._chance.choice([_TRADITIONAL, _SIMPLIFIED]).convert
        return ad, {name: script(case(value.replace("\n", joint))) for name, value in ad.items()}

    def repost_with_an_edit(self, ad: Ad) -> tuple[Ad, Ad]:
        lines = ad["description"].split("\n")
        at = self._chance.randrange(len(lines))
        lines[at : at + (len(lines[at]) < 100 and self._chance.random() < 0.5)] = [_ADDED[language(ad)]]
        return ad, {**ad, "description": "\n".join(lines)}

    def all_but_the_edit(self, ad: Ad) -> tuple[Ad, Ad]:
        one, other = map(self._on_a_board, self.company_suffix(ad))
        return one, self.spacing_case_and_script(other)[1]

    def the_same_on_one_board(self, ad: Ad) -> tuple[Ad, Ad]:
        return {**ad, "posted": "3 days ago"}, {**ad, "posted": "Today"}

    def terms_in_other_words(self, ad: Ad) -> tuple[Ad, Ad]:
        pays, types = self._chance.choice(_SAME_PAY), self._chance.choice(_SAME_TYPE)
        one, other = ({**ad, "salary": pay, "employment_type": kind} for pay, kind in zip(pays, types, strict=True))
        return self._on_a_board(one), self._on_a_board(other)

    def a_reference_and_boards_ids(self, ad: Ad) -> tuple[Ad, Ad]:
        code, *ids = self._chance.sample(range(1000, 9999), 3)
        one, other = (_with_line({**ad, "job_id": str(own)}, f"Job ID: {own}") for own in ids)
        return _with_line(one, f"Ref: HW-{code}"), other | self._chance.choice([{}, {"reference": f"hw{code}"}])

    def other_pay(self, ad: Ad) -> tuple[Ad, Ad]:
        one, other = self._chance.choice(_OTHER_PAY)
        return {**ad, "salary": one}, {**ad, "salary": other}

    def another_employment_type(self, ad: Ad) -> tuple[Ad, Ad]:
        one, other = self._chance.choice(_OTHER_TYPE)
        return {**ad, "employment_type": one}, {**ad, "employment_type": other}

    def another_reference(self, ad: Ad) -> tuple[Ad, Ad]:
        form, (one, other) = self._chance.choice(_REFERENCES[language(ad)]), self._chance.sample(range(1000, 9999), 2)
        second = self._chance.choice([_with_line(ad, form.format(other)), {**ad, "job_ref": f"HW-{other}"}])
        return _with_line(ad, form.format(one)), second

    def a_detail_on_one_board(self, ad: Ad) -> tuple[Ad, Ad]:
        one, other = self._chance.choice(_SMALL_PRINT[language(ad)])
        return _with_line(ad, one), _with_line(ad, other)

    def a_field_on_one_board(self, ad: Ad) -> tuple[Ad, Ad]:
        name, one, other = self._chance.choice(
            [("shift", "Day", "Night"), ("salary", "$18,000", ""), ("employment_type", "Full time", "Casual")]
        )
        return {**ad, name: one}, {**ad, name: other}

    def another_place(self, ad: Ad) -> tuple[Ad, Ad]:
        one, other = self._chance.choice(_PLACES)
        return {**ad, "location": one}, {**ad, "location": other}

    def another_title(self, ad: Ad) -> tuple[Ad, Ad]:
        one, other = (form.format(ad["title"]) for form in self._chance.choice(_TITLES))
        return {**ad, "title": one}, {**ad, "title": other}

    def another_company(self, ad: Ad) -> tuple[Ad, Ad]:
        return ad, {**ad, "company": self._chance.choice(["New ", "East ", "新"]) + ad["company"]}

    def another_ads_text(self, ad: Ad) -> tuple[Ad, Ad]:
        """By preference from the same employer, whose real boilerplate both then carry."""
        others = self._others(ad)
        other = self._chance.choice([one for one in others if one["company"] == ad["company"]] or others)
        return self._on_a_board(ad), self._on_a_board({**ad, "description": other["description"]})

    def other_duties_in_the_middle(self, ad: Ad) -> tuple[Ad, Ad]:
        own, other = ad["description"], self._other(ad)["description"]
        share = self._chance.uniform(0.35, 0.6)
        start, length = int(len(own) * self._chance.uniform(0.1, 0.3)), int(len(own) * share)
        middle = other[len(other) // 4 :][:length]
        return ad, {**ad, "description": own[:start] + middle + own[start + length :]}

    def other_duties_after_a_profile(self, ad: Ad) -> tuple[Ad, Ad]:
        profile = _ABOUT[language(ad)]
        footer = self._chance.choice(["", *_FOOTERS[language(ad)]])
        length = int(len(profile) * self._chance.uniform(0.8, 3))
        texts = (one["description"] for one in (ad, self._other(ad)))
        one, other = (f"{profile}\n{text[len(text) // 4 :][:length]}\n{footer}" for text in texts)
        return {**ad, "description": one}, {**ad, "description": other}

    def _on_a_board(self, ad: Ad) -> Ad:
        header = self._chance.choice(["", *_HEADERS[language(ad)]])
        footers = self._chance.sample(_FOOTERS[language(ad)], self._chance.randint(0, 2))
        return {**ad, "description": "\n".join([header, ad["description"], *footers])}

    def _other(self, ad: Ad) -> Ad:
        """From another employer, since an excerpt from the same one may be no different at all."""
        return self._chance.choice([one for one in self._others(ad) if one["company"] != ad["company"]])

    def _others(self, ad: Ad) -> list[Ad]:
        role = _SIMPLIFIED.convert(ad["title"])[-2:] if language(ad) == "zh" else ad["title"].split()[-1]
        others = [one for one in self._ads if language(one) == language(ad) and one is not ad]
        return [one for one in others if not _SIMPLIFIED.convert(one["title"]).endswith(role)]


Change = Callable[[Changes, Ad], tuple[Ad, Ad]]
COPIES: list[Change] = [
    Changes.boilerplate,
    Changes.company_suffix,
    Changes.spacing_case_and_script,
    Changes.repost_with_an_edit,
    Changes.all_but_the_edit,
    Changes.the_same_on_one_board,
    Changes.terms_in_other_words,
    Changes.a_reference_and_boards_ids,
]
OTHER_JOBS: list[Change] = [
    Changes.another_place,
    Changes.another_title,
    Changes.another_company,
    Changes.another_ads_text,
    Changes.other_duties_in_the_middle,
    Changes.other_duties_after_a_profile,
    Changes.other_pay,
    Changes.another_employment_type,
    Changes.another_reference,
    Changes.a_detail_on_one_board,
    Changes.a_field_on_one_board,
]
ON_ONE_BOARD = {Changes.the_same_on_one_board, Changes.a_detail_on_one_board, Changes.a_field_on_one_board}
"""The other pairs are on two sites."""


@dataclass(frozen=True)
class Score:
    tried: Counter[Change]
    joined: Counter[Change]

    @property
    def precision(self) -> float:
        return sum(self.joined[change] for change in COPIES) / max(1, self.joined.total())

    @property
    def recall(self) -> float:
        return sum(self.joined[change] for change in COPIES) / sum(self.tried[change] for change in COPIES)


@cache
def _classifier() -> Classifier:
    return Classifier(Region("hk", Path("regions/none"), country="HK"))


def fingerprint(ad: Ad, *addresses: str) -> Fingerprint:
    """With its pay and employment type classified. Places stay uncoded, since the ads are from three countries."""
    terms = {name: ad[name] for name in ("title", "salary", "employment_type") if ad.get(name)}
    return Fingerprint(ad, _classifier().classify(terms, clock.now()).fields, addresses)


def joined(a: Fingerprint, b: Fingerprint, *, one_board: bool = False) -> bool:
    pair = [Candidate(n, 0 if one_board else n, True, n, True, ad.bands, ad) for n, ad in enumerate((a, b), 1)]
    return bool(winners_of(pair))


def found(one: Ad, other: Ad, *, one_board: bool = False) -> bool:
    return joined(fingerprint(one), fingerprint(other), one_board=one_board)


def score(ads: list[Ad], pairs: int, seed: int) -> Score:
    chance = random.Random(seed)
    changes, result = Changes(chance, ads), Score(Counter(), Counter())
    for number in range(pairs):
        change = chance.choice(OTHER_JOBS if number % 2 else COPIES)
        result.tried[change] += 1
        result.joined[change] += found(*change(changes, chance.choice(ads)), one_board=change in ON_ONE_BOARD)
    return result


def cost(ads: list[Ad], wanted: str) -> float:
    """CPU milliseconds to find the bands of 7 KB of text: the best of 20 rounds."""
    alike = [ad for ad in ads if language(ad) == wanted]
    text = "\n".join(ad["description"] for ad in alike).encode()[:7000].decode(errors="ignore")
    rounds = []
    for _ in range(20):
        start = time.process_time()
        for _ in range(20):
            assert Fingerprint({**alike[0], "description": text}).bands
        rounds.append((time.process_time() - start) * 1000 / 20)
    return min(rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    real, demo = real_ads(), demo_ads()
    result = score(real + demo, options.pairs, options.seed)
    print(f"{options.pairs} pairs from {len(real)} real ads and {len(demo)} demo ads\n")
    for change in COPIES + OTHER_JOBS:
        label = "copy" if change in COPIES else "other job"
        name = change.__name__.replace("_", " ")
        print(f"{label:10}{name:30}{result.joined[change]:5} of {result.tried[change]:4} joined")
    print(f"\nprecision {result.precision:.4f} (target {PRECISION}), recall {result.recall:.4f} (target {RECALL})")
    print(f"CPU for 7 KB: English {cost(real + demo, 'en'):.2f} ms, Chinese {cost(real + demo, 'zh'):.2f} ms")
    sys.exit(result.precision < PRECISION or result.recall < RECALL)


if __name__ == "__main__":
    main()
