"""The words with which a page says that its job is gone, that it has no vacancies, or that the board is down."""

import re
from collections.abc import Iterator

from crawler.extraction.document import Document
from crawler.extraction.text import beyond_ascii, line, mentions

_JOB = r"(?:job|position|vacancy|post(?:ing)?|listing|role|opening|opportunity|requisition|ad|advert(?:isement)?|offer)"
_OVER = r"(?:expired|closed|filled|removed|withdrawn|cancell?ed|archived|deleted|unpublished|deactivated|taken\ down)"
_ZH_JOB = (
    "(?:[职職]位|[岗崗]位|[职職]缺|空缺|工作|招聘|招募|[征徵]才|[广廣]告|申[请請]|[报報]名|投[递遞]|[应應][聘徵征])"
)
_ZH_OVER = (
    "(?:[过過]期|逾期|到期|[关關][闭閉]|下[线線]|下架|失效|[结結]束|截止|停止|[暂暫]停|停招|招[满滿]|[额額][满滿]|[删刪]除"
    "|移除|撤[销銷回下]|取消|填[补補]|招到|完成招聘|完[结結])"
)
_CLOSED = re.compile(
    rf"""\b{_JOB}\b[^.!?\n]{{0,80}}?\b(?:
        no\ longer\ (?:open|available|active|advertised|accepting|taking|live|listed|posted|online|valid|vacant|exists?
                      |(?:being\ )?(?:offered|recruited|advertised))
       |(?:has|have)\ (?:now\ |already\ |since\ )?(?:expired|closed|ended|been\ (?:successfully\ )?{_OVER})
       |(?:is|are|was)\ (?:now\ |already\ |currently\ )?(?:{_OVER}|unavailable|inactive)
        (?=\W*$|\ (?:and|to|for|on|as|so|by\ the\ employer)\b|[,;:(–—-]|\ [(–—-])
       |(?:is\ not|isn['’]t)\ (?:available|open|active|accepting\ applications)\ any\ ?(?:more|longer)
       |(?:could\ not|couldn['’]t|cannot|can['’]t)\ be\ found|(?:does\ not|doesn['’]t)\ exist|was\ not\ found)
    |\bthis\ {_JOB}(?:\ {_JOB})?\ (?:expired|closed)\b
    |\bno\ longer\ (?:accepting|taking|receiving|considering)\ (?:new\ |any\ )?(?:applica(?:tions|nts)|candidates)
    |\bno\ longer\ (?:hiring|recruiting|apply)\ (?:for|to)\ this\b
    |\bapplications?\ (?:(?:for|to)\ this\ \w+\ |period\ |window\ )?(?:ha(?:ve|s)|are|is)\ (?:now\ )?(?:closed|ended)\b
    |\b(?:closing\ date|deadline)\b[^.!?\n]{{0,40}}\bhas\ (?:now\ |already\ )?passed
    |\bwe(?:\ have|['’]ve)\ (?:now\ |already\ )?filled\ (?:this|the)\ {_JOB}
    |\b(?:could\ not|couldn['’]t|cannot|can['’]t|unable\ to)\ find\ (?:this|that|the)\ {_JOB}
    |{_ZH_JOB}[^。！，,\n]{{0,8}}(?:已(?:经|經)?被?.{{0,3}}{_ZH_OVER}|不存在|不再(?:接受|招聘|[开開]放|有效))
    |(?:已|不再)(?:停止|[暂暫]停|[结結]束|截止|接受)(?:招聘|招募|申[请請]|[报報]名|投[递遞]|[应應][聘徵征])
    |找不到(?:[该該此]|[这這][个個])?{_ZH_JOB}
    |(?:掲載|募集)(?:期間)?[はがを]?終了(?:しました|いたしました|して)""",
    re.I | re.X,
)
# Text that `_CLOSED` or `_STAMP` matches has one of these.
_HINTS = (
    *"longer expired closed ended filled removed withdrawn cancel archived deleted unpublished deactivated".split(),  # noqa: SIM905
    *("taken down", "available", "inactive", "any more", "anymore", "found", "find th", "exist", "passed"),
)
_HAN_HINTS = re.compile(f"{_ZH_JOB}|終了|已")
# "We close this ad once the position has been filled" speaks of a job that is open.
_NOT_YET = re.compile(
    r"\b(?:until|till|once|if|when|whenever|unless|after|before|should|will|would|might|as soon as|in case|whether"
    r"|while|who|whose)\b|如果|如|若|一旦|直至|直到|即止|[为為]止|即表示|[将將][会會]",
    re.I,
)
_STAMP = re.compile(
    rf"""(?:(?:sorry|oops)\W+)?(?:(?:this\ )?(?:{_JOB}\ ){{1,2}}|applications?\ |recruitment\ |status:?\ )?(?:now\ )?
        (?:{_OVER}|unavailable|not\ available|no\ longer\ (?:available|open|active))
        (?:\ {_JOB})?(?:\ (?:to|for)\ applications)?
    |(?:{_ZH_JOB}已?|已){_ZH_OVER}|(?:停止|[暂暫]停|[结結]束)(?:招聘|招募)|(?:掲載|募集)終了""",
    re.I | re.X,
)
_STAMP_EDGES = re.compile(r"[|–—()\[\]（）【】]|\s-\s")
_NOT_FOUND = re.compile(
    r"""(?:(?:oops|sorry)\W+)?(?:(?:error\ )?404
    |(?:(?:error\ )?404\W+)?(?:(?:page|job|vacancy|position)\ )?not\ found(?:\W+404)?
    |(?:we\ )?(?:can['’]t|cannot|couldn['’]t|could\ not)\ find\ (?:this|that|the)\ page.{0,40}
    |(?:this|that|the)\ page\ .{0,40}(?:(?:does\ not|doesn['’]t)\ exist|(?:could\ not|cannot|can['’]t)\ be\ found)
    |.{0,12}(?:[页頁]面|[网網][页頁])(?:不存在|未找到)|找不到.{0,8}(?:[页頁]面|[网網][页頁])|.{0,12}ページ[はが]見つかりません.{0,6})\W*""",
    re.I | re.X,
)
# Some templates hold only the key of their message, which a script turns into words.
_NOT_FOUND_KEY = '[data-i18n*="notfound" i], [data-i18n*="not_found" i], [data-i18n*="not-found" i]'
# Or no message at all. Then its links to itself, as in other languages, give its address away.
_ERROR_ADDRESS = re.compile(r"/(?:error[_-]?page|error|404|not[_-]?found)(?=$|[/?.])", re.I)
_LINKS_TO_ITSELF = 'a[lang][href], a[hreflang], link[hreflang], link[rel="canonical" i]'
# What some boards say of an id that they do not know.
_ERROR = re.compile(
    r"\ban? (?:unexpected )?error (?:has )?occurred|(?:出[现現]|[发發]生)了?(?:[问問][题題]|[错錯][误誤])", re.I
)
_JOBS = (
    r"(?:jobs?|vacanc(?:y|ies)|positions?|openings?|roles?|opportunit(?:y|ies)|postings?|listings?|results?|matches)"
)
_NO_VACANCIES = re.compile(
    rf"""\b(?:no|0|zero|(?:not|\w+n['’]t)\ (?:currently\ )?(?:have|find|advertising)\ any
        |(?:are\ not|aren['’]t)\ (?:currently\ )?any)
        \ (?:(?:current(?:ly)?|open|available|active|matching|job|career|employment|live|new|vacant|advertised
           |more|search)\ ){{0,3}}
        {_JOBS}(?=\W*$|\ (?:are|is|were|at|currently|available|open|found|listed|posted|match\w*
                           |right|just|to|in|for|that|with|on|but|yet)\b|[,;])
    |\bwe(?:\ are|['’]re)\ not\ (?:currently\ |actively\ )?(?:hiring|recruiting)
        (?=\W*$|\ (?:at|right|currently|now|for\ any)\b|,)
    |\ball\ (?:of\ )?(?:our\ )?(?:positions|vacancies|roles)\ (?:are|have\ been)\ (?:currently\ )?filled
    |(?:[暂暫][时時]?|目前|[现現][时時]|[当當]前|尚|查|[并並])[^。，,\n]{{0,3}}(?:[无無]|[没沒]有|未有)
        [^。，,\n]{{0,10}}(?:[职職][位缺]|[岗崗]位|空缺|招聘|[资資]料|[数數][据據]|[结結]果)
    |(?:[没沒]有|未|找不)(?:找到|到|搜索到|符合|相[关關])[^。，,\n]{{0,10}}
        (?:[职職][位缺]|[岗崗]位|空缺|工作|[结結]果)
    |^(?:[没沒]有|[无無])(?:[职職]位空缺|[职職][位缺]|空缺|[资資]料|[数數]据)\W*$
    |(?:求人|募集)[^。\n]{{0,12}}(?:ありません|見つかりません|行っておりません)""",
    re.I | re.X,
)
_NOT_FOR_ALL = re.compile(
    r"\b(?:if|when|even|suit\w*|see|saved|viewed|recent\w*|favou?rite\w*)\b|\?|如|若|合[适適]|收藏|[浏瀏][览覽]", re.I
)
_DOWN = re.compile(
    r"""\b(?:(?:under|undergoing|down\ for)\ (?:scheduled\ )?maintenance|maintenance\ (?:mode|in\ progress)
    |service\ (?:temporarily\ )?unavailable|internal\ server\ error|bad\ gateway|something\ went\ wrong)\b
    |(?:系统|系統|网站|網站)(?:正在(?:维护|維護)|(?:维护|維護|升级|升級)中|繁忙)""",
    re.I | re.X,
)
_COURTESY = re.compile(
    r"""\b(?:sorry|oops|apolog\w+|unfortunately|thanks?|browse|search|click|return|go\ back|check\ back|try\ again
    |(?:other|similar|current|latest|open|more|all|related)\ (?:\w+\ )?
        (?:jobs|roles|positions|vacancies|open\w+|opport\w+))\b
    |抱歉|[对對]不起|[谢謝]|其[他它]|相似|返回|[浏瀏][览覽]|搜[索尋]""",
    re.I | re.X,
)
_SENTENCE = re.compile(r"[^.!?。！？\n]+[.!?。！？]?")
_LONGEST_SENTENCE = 250
_LONGEST_STAMP = 40
_LONGEST_REST = 22
_SHORT = 500


def _sentences(text: str) -> Iterator[str]:
    return (found[0].strip() for found in _SENTENCE.finditer(text) if len(found[0]) <= _LONGEST_SENTENCE)


def _says_closed(sentence: str) -> bool:
    said = _CLOSED.search(sentence)
    return said is not None and not _NOT_YET.search(sentence, 0, said.end())


def _is_stamp(text: str) -> bool:
    """A word or three, such as JOB EXPIRED."""
    return len(text) <= _LONGEST_STAMP and bool(_STAMP.fullmatch(text.strip(" .!。！*")))


def page_text(document: Document) -> str:
    if document.is_html:
        return f"{line(document.title)}\n{document.shown_text}"
    return document.text.replace('"', "\n") if len(document.text) < _SHORT else ""


def _may_say_closed(text: str) -> bool:
    return mentions(text, _HINTS) or (not text.isascii() and bool(_HAN_HINTS.search(beyond_ascii(text))))


def closing_words(text: str) -> list[str]:
    """Each sentence or stamp that says that a job is closed. It may be about another job, or be part of a template."""
    lines = [one for one in text.split("\n") if _may_say_closed(one)]
    found = [sentence for one in lines for sentence in _sentences(one) if _says_closed(sentence)]
    short_lines = (one for one in lines if len(one) <= _LONGEST_SENTENCE)
    return found + [part.strip() for one in short_lines for part in _STAMP_EDGES.split(one) if _is_stamp(part)]


def is_closing_notice(value: str) -> bool:
    """Whether a title or a description says that the job is closed, and nothing else but courtesies."""
    if len(value) > _SHORT:
        return False
    if _is_stamp(value):
        return True
    if not _CLOSED.search(value):
        return False
    sentences = [found[0].strip() for found in _SENTENCE.finditer(value)]
    notices = [sentence for sentence in sentences if _is_only_a_notice(sentence)]
    return bool(notices) and all(one in notices or _is_stamp(one) or _COURTESY.search(one) for one in sentences)


def _is_only_a_notice(sentence: str) -> bool:
    said = _CLOSED.search(sentence)
    if said is None or not _says_closed(sentence):
        return False
    rest = sentence[said.end() :]
    return len(rest) <= _LONGEST_REST or bool(_COURTESY.search(rest) or _CLOSED.search(f"job {rest}"))


def is_error_heading(title: str) -> bool:
    """Whether this is the heading of an error page, which a board draws in the template of its ads."""
    return title.casefold().strip(" .!") == "error" or bool(_NOT_FOUND.fullmatch(title) or _DOWN.search(title))


def closing_notice(document: Document) -> str | None:
    """Call this only for a page that does not read as an ad."""
    if document.is_html and not _may_say_closed(line(document.html.text())):
        return None
    text = page_text(document)
    return next((said for said in closing_words(text) if _says_closed(said) or len(text) < _SHORT), None)


def not_found_notice(document: Document) -> str | None:
    """Likewise: what a page says that should have come with status 404."""
    if not document.is_html:
        return None
    parts = (part.strip() for one in page_text(document).split("\n")[:200] for part in _STAMP_EDGES.split(one))
    if said := next((part for part in parts if not part.isdecimal() and _NOT_FOUND.fullmatch(part)), None):
        return said
    if len(document.shown_text) < _SHORT:
        if keyed := document.html.css_first(_NOT_FOUND_KEY):
            return keyed.attrs.sget("data-i18n")[:100]
        if error := _ERROR.search(document.shown_text):
            return error[0]
    addresses = (link.attrs.sget("href") for link in document.html.css(_LINKS_TO_ITSELF))
    return next((address[:200] for address in addresses if _ERROR_ADDRESS.search(address)), None)


def no_vacancies_notice(document: Document) -> str | None:
    """Call this only for a list page that gave no ads."""
    text = document.shown_text if document.is_html else ""
    said = (sentence for sentence in _sentences(text) if _NO_VACANCIES.search(sentence))
    return next((sentence for sentence in said if not _NOT_FOR_ALL.search(sentence.partition(",")[0])), None)


def outage_notice(document: Document, title: str) -> str | None:
    """Call this only for a page that does not read as an ad."""
    text = f"{document.title} {document.visible_text}" if document.is_html else ""
    said = _DOWN.search(title) or (_DOWN.search(text) if len(text) < _SHORT else None)
    return said[0] if said and not _CLOSED.search(text) else None
