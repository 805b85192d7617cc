"""Pay and closing dates that stand only in an ad's title or description."""

import re
from collections.abc import Iterator

from crawler.classifier.countries import PayHabits
from crawler.classifier.description import Description
from crawler.classifier.money import Figure, figures, with_plain_sums
from crawler.classifier.salaries import Salary, is_likely, is_living, is_pay, salary_of
from crawler.classifier.text import fold

_SIGNS = (*"$£€¥￥＄₱฿₹₩", "RM", "USD", "AUD", "HKD", "SGD", "NZD", "EUR", "GBP")
_PAY_CUES = (*_SIGNS, "alary", "ALARY", "薪", "待遇", "工资", "工資", "月入", "元/", "月給", "時給", "年収")
_PAY_CUES += ("/月", "/年", "/天", "万円", "PLN", "CHF", "THB", "PHP ", "er hour", "er month", "Gaji")
_DIGIT = re.compile(r"\d")
_MAX_PASSAGES = 12
_DATE_WITHIN = 80
_BEFORE, _AFTER = 220, 140
_SENTENCE_END = re.compile(r"[。;!?•|]|(?<!p\.a)(?<!p\.h)(?<!incl)(?<!approx)(?<!\binc)(?<!\bca)(?<!\bexp)\. |\n")

_PAY_WORDS = (
    r"\b(?:salar(?:y|ies)(?! valued| worth)|pay(?:s|ing)?|paid|wages?|remuneration(?! valued| worth)"
    r"|compensation|comp|rates?|base|basic|earn(?:ings?)?"
    r"|(?:package|remuneration|salary)(?: (?:is )?(?:valued|worth))|package|range for this \w+"
    r"|stipend|ote|trp|tec|ctc|gaji|gehalt|salaire|salario|sueldo|(?:hiring|target|annual|hourly) range)\b"
    r"|薪(?!假)|待遇|工资|月入|收入|报酬|酬劳|月给|时给|年収"
)
_OTHER_WORDS = (
    r"\b(?:bonus(?:es)?|allowances?|commissions?|incentives?|packaging|sacrific\w+|relocation|referr?\w*|budgets?|fees?"
    r"|turnover|revenues?|sales of|funding|funded|raised?|raising|valu(?:e|ed|ation)|worth|projects?|portfolios?|assets"
    r"|invest(?:ed|ment|ments)|grants?|discounts?|vouchers?|gift|credits?|reimburs\w+|subsid\w+|rebates?|costs?|prices?"
    r"|deals?|quota|arr|spend|savings?|save|donat\w+|match(?:ing)?|insurance|tuition|loans?|rent|prizes?|rewards?"
    r"|equity|stock|differential|premium|loading|extra|additional|increase|deposit|claims?|expenses?|benefits? of"
    r"|accommodation|study|scholarships?|(?:sales|billing|revenue) targets?|bill(?:s|ings?)?|generating|parking"
    r"|memberships?|assistance|benefits? up to|tax on|living away|child ?care from|cover"
    r"|tax[- ]free|meals?|entertainment|(?:wellness|learning|development|office|equipment|monthly|internet) stipend)\b"
    r"|奖|津贴|补贴|补助|佣金|提成|花红|[餐房车话饭]补|融资|投资|资[本产金]|营[业收]|销售额|产值|市值|估值|预算|费|规模|交易|礼|基金"
    r"|流水|利润|业绩|押金|红包|手当|加薪|调薪|涨薪"
)
_TOPIC = re.compile(rf"(?P<other>{_OTHER_WORDS}|salary (?:packaging|sacrific)|pay (?:for|off|rise))|{_PAY_WORDS}")
_NOT_INCLUDED = re.compile(
    r"\([^()]*\)|\b(?:exclud\w+|includ\w+|not including|before|plus|\+) (?:(?!salary|wage)[a-z ,&+-]){0,40}?"
    r"(?= is\b|:| of\b| ranges?\b)"
)
_OTHER_AFTER = re.compile(
    r"[+*]? ?(?:(?:per|an?|each|/) ?(?:year|annum|month|week|day|quarter|hour|hr|[年月天]) ?|p\.?a\.? )?"
    r"(?:(?!plus|and|with|inc|ex|base|salary (?!p)|dep|doe|neg|or )[a-z-]+ ){0,3}?"
    rf"(?:{_OTHER_WORDS}|stipend|towards?\b|off\b|more\b|to spend|of your|(?:m|b|bn|mil+ion|billion)\b|亿"
    r"|(?:for|per) (?:each|every) (?!hour|day|shift))"
    r"|円?(?:以上|年収)?(?:up(?![a-z]| to)|アップ)|(?![加及和另含起以左])[\u3400-\u9fff]{1,2}(?:奖金|津贴|补贴|补助)"
)
_SET_APART = re.compile(r"(?:^|[\n|•*]|\s-)\W{0,3}(?:(?:up to|from|circa) )?$")
_LABEL_NEAR = re.compile(rf"(?:{_PAY_WORDS})[^,]{{0,30}}$")
_PACKAGED = re.compile(r"packages? (?:of )?up to $")
_MOST_PACKAGED = 35_000
"""Australian charities let their staff "salary package up to $15,900"."""
_PAY_AFTER = re.compile(
    r"\+? ?(?:(?:\+|plus|inc\w*\.?(?: of)?|ex\w*) ?(?:[\d.]+% )?"
    r"(?:super|penalt|bonus|comm|equity|benefit|car\b|vehicle)"
    r"|(?:base|salary|package|ote|trp|doe|gross|pro[- ]rata|neg|depending on exp)|[·*x×] ?1\d ?薪)"
)

_DEADLINE_CUES = ("clos", "Clos", "CLOS", "eadline", "DEADLINE", "pply b", "later than", "截止")
_DEADLINE = re.compile(
    r"(?:(?:applications?|submissions?|vacancy|advert\w*|posting|position|role) (?:will )?clos(?:es?|ing)"
    r"|clos(?:e|ing) date|^\W*clos(?:es|ing)|^\W*deadline|(?<!project )deadline(?: date)?(?= ?[:-])"
    r"|application deadline|deadline for (?:all )?applications?"
    r"|apply (?:by|before)|(?:appl|submit|resume|cv)[^,]{0,50}(?:no|not) later than)\b"
    r"|(?:申请|报名|招聘|投递)截止|截止(?:申请|报名)|截止(?:日期|时间)"
)


def pay_in_title(title: str, habits: PayHabits) -> Salary | None:
    """A title has no room for labels, so a sum of a likely size is pay unless a word says otherwise."""
    return next(_pay(fold(title), habits, labelled=True), None) if _DIGIT.search(title) else None


def pay_in_description(description: Description, habits: PayHabits) -> Salary | None:
    text, read, reached = description.text, 0, 0
    for at in sorted(description.find(_PAY_CUES)):
        if at < reached or not _DIGIT.search(text, max(at - 12, 0), at + 60):
            continue
        # A label is often on the line above its figure.
        start = max(at - _BEFORE, 0)
        start = text.rfind("\n", start, max(text.rfind("\n", start, at) - 2, start)) + 1 or start
        end = text.find("\n", at + 60, at + _AFTER)
        end = at + _AFTER if end < 0 else end
        if salary := next(_pay(fold(text[start:end]), habits, cut=text[end : end + 1] not in "\n"), None):
            return salary
        read, reached = read + 1, end - 60
        if read == _MAX_PASSAGES:
            break
    return None


def deadline_in(description: Description) -> str | None:
    """The words after "Applications close" and the like."""
    places = [at for at in description.find(_DEADLINE_CUES) if _DIGIT.search(description.text, at, at + _DATE_WITHIN)]
    for clause in description.clauses(places, across_lines=True):
        if match := _DEADLINE.search(clause):
            return f"closing {clause[match.end() :]}"
    return None


def _pay(folded: str, habits: PayHabits, *, labelled: bool = False, cut: bool = False) -> Iterator[Salary]:
    """`cut`: the text ends in mid-line, so its last figure may lack its end."""
    text = with_plain_sums(re.sub(r" ?\n\s*", "\n", re.sub(r"[^\S\n]+", " ", folded)), habits)
    flat = text.replace("\n", " ")
    for figure in figures(flat):
        start, end = figure.first.start(), figure.last.end()
        if cut and end > len(text) - 40:
            return
        before, after = _lead(text[:start]), _SENTENCE_END.split(text[end:], 1)[0]
        if not is_pay(figure, before[-40:], after) or _OTHER_AFTER.match(after):
            continue
        topic = _topic(before)
        if topic and topic["other"]:
            continue
        salary = salary_of(figure, before[-90:], after, f"{before} {figure.text}{after}", habits)
        if not salary or not is_likely(salary) or (_PACKAGED.search(before) and (salary.high or 0) < _MOST_PACKAGED):
            continue
        set_apart = bool(_SET_APART.search(text[:start][-16:])) and salary.period in ("year", "month")
        if _is_offered(figure, salary, before, after, topic[0] if topic else "", labelled or set_apart):
            yield salary


def _lead(before: str) -> str:
    """The sentence so far; or the heading above it, if the figure begins its line."""
    *earlier, last = _SENTENCE_END.split(before)
    if earlier and before.endswith(f"\n{last}") and len(last) < 12 and len(earlier[-1]) < 160:
        return f"{earlier[-1]} {last}"
    return last


def _topic(before: str) -> re.Match[str] | None:
    """The nearest word that tells what the figure is."""
    words = list(_TOPIC.finditer(_NOT_INCLUDED.sub(" ", before)))
    return words[-1] if words else None


def _is_offered(figure: Figure, salary: Salary, before: str, after: str, word: str, stands_out: bool) -> bool:
    """`word` is the pay word before it, if any. A figure `stands_out` in a title, or on a line of its own."""
    if not figure.is_money:
        return bool(_LABEL_NEAR.search(before))
    if _PAY_AFTER.match(after) or (salary.period_stated and (word or is_living(salary))):
        return True
    # "Earn $2,000" and "get paid $50" may be for anything.
    if word and (word not in ("earn", "paid") or salary.period == "year"):
        return True
    # A 4K视频剪辑 edits video.
    return stands_out and not word and (figure.has_sign or figure.first is not figure.last or not after[:1].isalpha())
