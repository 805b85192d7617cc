"""The words by which a job ad and its parts are told from the rest of a page."""

import re
import unicodedata
from functools import lru_cache

from crawler.extraction.text import mentions


def any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.X)


ROLE = any_of(
    r"""\b(?:engineer|developer|manager|analyst|assistant|officer|specialist|director|coordinator|consultant|designer
    |intern|technician|nurse|driver|teacher|accountant|clerk|executive|associate|administrator|supervisor|operator
    |lead|head\ of|scientist|architect|representative|advis[eo]r|chef|cook|worker|trainee|senior|junior|agent|welder
    |mechanic|electrician|cashier|receptionist|cleaner|professor|lecturer|therapist|programmer|writer|editor
    |apprentice|internship|machinist|assembler|fabricator|fitter|plumber|carpenter|labou?rer|barista|bartender|baker
    |waiter|waitress|attendant|carer|caregiver|educator|tutor|instructor|coach|counsell?or|planner|buyer|estimator
    |inspector|controller|bookkeeper|auditor|lawyer|solicitor|counsel|paralegal|secretary|recruiter|researcher|pilot
    |physician|pharmacist|dentist|physiotherapist|psychologist|practitioner|surveyor|foreman|leader|president|installer
    |storeperson|handler|packer|porter|guard|gardener|housekeeper|dispatcher|strategist|producer|tester|generalist
    |ing[eé]nieur|ingenier[oa]|d[eé]veloppeu(?:r|se)|desarrollador|t[eé]cnic[oa]|technicien|responsable|vendedor
    |comercial|monitor/a|analista
    |auxiliar|operari[oa]|gerente|stagiaire|\w*(?:entwickler|mitarbeiter|leiter|berater|techniker|medewerker))\b
    |\([mwf]/[mwfd]|\b[hf]/[fh]\b|[师師员員]|经理|經理|助理|主管|总监|總監|顾问|顧問|实习|實習|开发|開發|会计|會計
    |司机|司機|主任
    |技工|普工|[护護]士|客服|秘[书書]|エンジニア|スタッフ|デザイナー|マネージャー|営業|事務|개발|인턴|채용|엔지니어
    |매니저
    |디자이너|담당"""
)

SECTION = any_of(
    r"""\W*(?:\d\W+|[一二三四五六]、)?(?:
    (?:(?:key|main|primary|core|essential|your|job|role|position|minimum|preferred|basic|required|desired|desirable
        |general|additional|the|our|full|technical)\ ){0,2}
      (?:responsibilit|dut(?:y|ies)\b|accountabilit|requirements|qualifications|skills|experience\b|tasks|benefits
        |perks|description|criteria|competenc|functions)[\w\ ,&/()'’-]{0,36}
    |(?:job|role|position)\ (?:summary|overview|purpose|profile)
    |(?:the|your)\ (?:role|job|position|opportunity|profile|mission)
    |about\ (?:you|(?:the|this)\ (?:role|job|position|opportunity))|person\ specification|how\ to\ apply|we\ offer
    |wh(?:at|o)\ (?:you|we)(?:['’]\w+|\ will|\ are|\ would)?\ (?:be\ )?(?:do|bring|need|offer|get|look|are|have
    |expect|work).{0,24}
    |you(?:['’]ll|\ will)(?:\ \w+){0,3}|(?:nice|good|must)[\ -](?:to[\ -])?haves?|what['’]s\ in\ it\ for\ you
    |(?:the\ )?ideal\ candidate
    |.{0,4}(?:[职職][责責]|要求|[资資]格|[条條]件|待遇|福利|描述|[内內]容|[说說]明)
    |(?:ihre?|deine?|unsere?)\ (?:aufgaben|profil|qualifikation\w*|angebot|anforderungen)|aufgaben|anforderungen
    |wir\ bieten
    |(?:vos|les)\ missions?|(?:votre\ )?profil(?:\ recherch\w+)?|descripti\w+\ du\ poste|comp[eé]tences
    |requisit\w{1,2}.{0,16}|funcione?s|responsabilidades|descri[pç]\w+.{0,16}|(?:qu[eé]\ |se\ )?ofrece\w*|benef[ií]cios
    |functie-?(?:eisen|omschrijving)|wat\ (?:ga\ je\ doen|bieden\ w\w+)|福利厚生|応募資格.{0,4}|주요\ ?업무
    |자격\ ?요건|우대\ ?사항
    )\W*"""
)
"""A heading that ads have."""

AD_TALK = any_of(
    r"""\b(?:(e[xs]p[eé]ri[eèê]n\w+|\w*erfahrung|ervaring)|(responsib\w+|responsab\w+|duties|aufgaben)
    |(skills?|abilit(?:y|ies)|knowledge|\w*kenntnisse|conocimientos?|comp[eé]tences)
    |(qualifi\w+|degree|diploma|licen[cs]e|certificate|formaci[oó]n|ausbildung)|(requir\w+|requisit\w*|must|essential)
    |(you\ will|you['’]ll|you\ have|you\ are)|(candidat\w+|applicants?|bewerb\w+)
    |(salary|wages?|per\ hour|salari[oe]|gehalt)
    |((?:full|part)[\ -]?time|casual|permanent|shifts?|[vt]\w+lzeit|jornada|cdi)
    |((?:this|the)\ (?:role|position)|puesto|poste)
    |(looking\ for|seeking|we\ need|hiring|buscamos|suchen|recherchons)|(apply|r[eé]sum[eé]|cv|cover\ letter))\b
    |([经經経][验驗験]|경력|경험)|([负負][责責]|[职職][责責]|担当|업무)
    |([学學][历歷歴]|本科|大[专專]|[学學]位|以上|이상)
    |(熟悉|具[备備有]|能力|スキル)|([优優]先|歓迎|우대)|(薪|待遇|給与|급여)|([简簡履][历歷歴]|[应應応][聘徵募]|지원)"""
)
"""Each group is one thing that ads speak of."""

NO_TITLE = any_of(
    r"""\W*(?:(?:(?:our|all|current|open|available|latest|featured|similar|related|search|browse|find|view|more|other
    |new)\ )*
      (?:(?:jobs?|careers?|vacanc(?:y|ies)|positions?|openings?|roles?|opportunit(?:y|ies)|employment
    |recruitment)\ ?){1,2}
      (?:details?|description|search(?:\ results)?|results|board|portal|page|listings?|postings?|information|offers?
    |ad)?
    |(?:careers?|jobs|vacancies|work(?:ing)?|life)\ (?:at|with|for|in)\ .*
    |.*\b(?:jobs|careers|vacancies|openings)(?:\ (?:in|at|near)\ .*)?
    |join\ (?:us|our\ .*|the\ team)|we(?:['’]re|\ are)\ hiring|home(?:\ ?page)?|welcome\b.*|about\b.*
    |contact(?:\ us)?|apply\b.*|why\ .*
    |search(?:\ results)?|overview|summary|details?|menu|(?:log|sign)\ ?(?:in|up)|share\b.*|back\b.*|news|blog|error
    |loading
    |(?:privacy|cookies?)(?:\ \w+)?|terms\ .*|(?:read|learn)\ more|download\b.*|click\ here|pdf|(?:our|meet\ the)\ \w+
    |.{0,8}(?:[职職][位缺]|招聘|[岗崗]位|求人)(?:[详詳]情|[信资資][息讯訊]|列表|空缺|情報|一覧|[网網]|搜[索尋])
    |.{0,8}(?:人才|社[会會]|校[园園])招[聘募].?
    |加入我[们們]|[关關][于於]我[们們]|首[页頁]|[诚誠]聘英才|下[载載]|.*(?:採用|求人)情報|karriere|stellenangebote
    |ofertas?\ de\ \w+|offres?\ d.emploi)\W*"""
)
"""A heading of a site, a list or a part of a page."""

OTHER_JOBS = any_of(
    r"""\W*(?:(?:view\ |see\ |explore\ |browse\ )?(?:similar|related|other|more|recommended|suggested|latest|recent
    |featured)
      \ (?:[\w-]+\ ){0,2}(?:jobs?|vacancies|positions|roles|openings|opportunities|searches|posts|offers)\b.{0,40}
    |(?:you\ (?:may|might)\ (?:also\ )?(?:like|be\ interested)|people\ also\ viewed|jobs\ you\ m).{0,24}
    |.{0,4}(?:相似|相[关關]|推[荐薦]|其[他它]|[热熱][门門招]|[类類]似|最新)的?(?:[职職][位缺]|[岗崗]位|工作|招聘)
    |猜你喜[欢歡]|[职職]位推[荐薦]
    |.{0,10}(?:おすすめ|似た|関連|他)の?求人.{0,6}|(?:[aä]hnliche|weitere)\ (?:jobs|stellen)\w*
    |(?:otras\ ofertas|autres\ offres).{0,20}
    |(?:ofertas|offres)\ (?:similar|similair|relacionad)\w+)\W*"""
)
_FURNITURE = any_of(
    r"""©|\ball\ rights\ reserved|^copyright\b|^powered\ by\b|\b(?:uses?|using|accept|of)\ (?:\w+\ )?cookies\b
    |\bcookie\ (?:policy|settings|preferences)|\b(?:enable|requires?|disabled?)\ javascript
    |javascript\ (?:is|must\ be)\ \w+bled
    |protected\ by\ recaptcha|^(?:subscribe|sign\ up)\ (?:to|for)\b|^(?:get|create\ an?)\ (?:\w+\ )?(?:job\ )?alerts?\b
    |\byour\ browser\b|^follow\ us\b|版[权權]所有|ICP[备備]"""
)
# Text that it matches has one of these.
_FURNITURE_HINTS = "© right powered cookie javascript recaptcha subscribe sign alert browser follow 版 icp".split()  # noqa: SIM905
APPLY = any_of(
    r"\W*(?:apply(?:\ (?:now|here|online|today|for\ .*))?|(?:立即|我要|[马馬]上)?(?:申[请請]|[应應][徵聘]).{0,3})\W*"
)
CONTROL = any_of(
    r"""\W*(?:(?:quick\ |easy\ )?apply(?:\ (?:now|here|online|today|(?:for|to|with)\ .{0,80}))?
    |(?:go\ )?back(?:\ to\ .{0,30})?
    |(?:share|save|print|e-?mail|report|refer)(?:\ (?:this|the|a|to\ a))?(?:\ (?:job|ad|role|position|vacancy|page
    |post|friend|link))*
    |(?:show|read|see|view)\ (?:more|less|all.{0,20})|copy\ link|close|submit.{0,16}|facebook|twitter|linkedin
    |whatsapp|x|skip\ to\ .*
    |(?:立即|我要|[马馬]上)?(?:申[请請]|[应應][徵聘]|投[递遞]|收藏|分享|返回|[举舉][报報]|打印|列印).{0,4}
    |応募する)?\W*"""
)

LABELS = {
    "title": r"(?:job|position|role|post|vacancy) (?:title|name)|position|vacancy"
    r"|(?:[职職][位缺务務]|[岗崗]位)名[称稱]|招聘[职職岗崗]位",
    "company": r"(?:hiring )?(?:company|employer|organi[sz]ation)(?: name)?|empresa|entreprise|unternehmen"
    r"|(?:公司|企[业業]|[机機][构構]|[单單]位|[雇僱]主)名[称稱]|公司|[雇僱]主|(?:招聘|用人)[单單]位|会社名|企業名",
    "location": r"(?:(?:job|work|primary|office|position) )?(?:location(?:s|\(s\))?|city)|place of work|based (?:in|at)"
    r"|duty station|(?:工作|上班)?(?:地[点點区區]|城市)|(?:工作|上班)地址?|勤務地|근무 ?지역?"
    r"|(?:stand|arbeits|einsatz)?ort"
    r"|lieu(?: de travail)?|localisation|ubicaci[oó]n?|localidad|poblaci[oó]n|localiza[cç](?:i[oó]n|[aã]o)|locatie",
    "salary": r"(?:(?:annual|base|hourly|monthly|starting) )?(?:salary|pay|wage|compensation|remuneration)"
    r"(?: (?:range|rate|package|scale))?|hourly rate|rate of pay|(?:薪[金资資酬水]|工[资資])(?:待遇|范围|範圍)?"
    r"|[月年时時]薪"
    r"|(?:工作)?待遇|給与|급여|gehalt|salaire|salario",
    "employment_type": r"(?:employment|job|work|contract|position|time) type|type of (?:employment|contract|work)"
    r"|employment (?:status|term)|(?:工作|[职職][位务務])?性[质質]|(?:工作|[雇僱]用)(?:[类類]型|形[式態])"
    r"|type de contrat"
    r"|tipo de contrato|anstellungsart|고용 ?형태",
    "reference": r"(?:job |vacancy )?ref(?:erence)?(?:\.? (?:no|number|code|id))?"
    r"|(?:job|req(?:uisition)?|vacancy) (?:id|no|number|code)|(?:[职職][位缺]|[参參]考)[编編][号號]",
    "category": r"(?:job )?(?:category|function)|department|[职職][位务務能][类類][别別]",
    "posted": r"(?:date )?(?:posted|published|listed|advertised)(?: (?:on|date))?|(?:posting|post|publication) date"
    r"|(?:[发發][布佈]|刊登|更新)(?:日期|[时時][间間]|于|於)|掲載日",
    "valid_through": r"(?:applications? )?(?:clos(?:ing|e) date|closes?(?: on)?|closing|deadline)|apply (?:by|before)"
    r"|expir(?:es|y|ation)(?: (?:date|on))?|valid (?:until|through)"
    r"|(?:申[请請]|[报報]名)?截止(?:申[请請])?(?:日期|[时時][间間])"
    r"|有效期至|bewerbungsfrist",
}
_LABEL = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in LABELS.items()), re.I)
_EDGES = re.compile(r"^[\W_]+|[\s:：.*】\]-]+$")

DATE = any_of(
    r"""\d{2,4}\ ?[-/.年]\ ?\d\d?\ ?[-/.月]\ ?\d|\d\d?[-/.]\d\d?[-/.]\d\d|\bago\b|^(?:today|yesterday)$
    |[天时時钟鐘]前|^[今昨]天
    |\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,?[\ -]\d
    |\d\w{0,2}\ (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"""
)
PAY = any_of(r"\d|negotiable|competitive|面[议議]")
WORK_TYPE = any_of(
    r"""(?:full|part)[\ _-]?time|permanent|temporary|contract(?:or)?|casual|internship|fixed[\ -]term|freelance|seasonal
    |[全兼][职職]|[实實][习習]|合[约約]|正社員|契約社員"""
)


def is_furniture(text: str) -> bool:
    """Whether it is what a site says on every page."""
    return mentions(text, _FURNITURE_HINTS) and bool(_FURNITURE.search(text))


def label_of(text: str) -> str | None:
    """The field that these words announce."""
    return _label_of(text) if len(text) < 32 else None


@lru_cache(maxsize=8192)
def _label_of(text: str) -> str | None:
    found = _LABEL.fullmatch(_EDGES.sub("", text))
    return found.lastgroup if found else None


def plain(text: str) -> str:
    """For comparing: without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def size(text: str) -> int:
    """In which a Chinese character counts as three letters."""
    return len(text) if text.isascii() else len(text.encode())


def ad_topics(text: str) -> int:
    return len({found.lastindex for found in AD_TALK.finditer(text[:20_000])})
