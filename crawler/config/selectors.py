"""Checks selectors when a definition loads, with the engines that will run them."""

import re
from functools import lru_cache

STARTS_XPATH = re.compile(
    r"[/(@]|\.\.?(?:/|$)|[a-z-]+\(|(?:following|preceding|ancestor|descendant|parent|child|self)[a-z-]*::"
)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_CSS_ENDING = re.compile(r"""::(?:text|attr\(\s*["']?[^\s()"']+["']?\s*\))(?=\s*(?:,|$))""")
_XPATH_WORD = re.compile(
    "and|or|div|mod|text|node|comment|processing-instruction|last|position|count|id|local-name|namespace-uri|name"
    "|string|concat|starts-with|contains|substring(-before|-after)?|string-length|normalize-space|translate"
    "|boolean|not|true|false|lang|number|sum|floor|ceiling|round"
)
_ODD_SPACE = re.compile(rf"({_QUOTED.pattern})|[\xa0\u3000]")
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


def straightened(selector: str) -> str:
    """Undoes a word processor's curly quotes, unless straight ones show that they are meant, and its odd spaces.

    CSS takes a no-break or wide space for a letter, so a selector with one is valid and matches nothing.
    """
    quoted = selector if re.search("[\"']", selector) else selector.translate(_STRAIGHT)
    return _ODD_SPACE.sub(lambda found: found[1] or " ", quoted)


def for_cssselect(selector: str) -> str:
    """With Soup Sieve's and Playwright's names for :contains() replaced."""
    return re.sub(r":(?:-soup-contains|has-text)\(", ":contains(", selector)


@lru_cache(maxsize=4096)
def selector_fault(selector: str) -> str | None:
    """What is wrong with a selector and how to mend it, or None."""
    if len(selector) > 5000:
        return "is longer than 5,000 characters."
    if selector.startswith("json:"):
        return _jmespath_fault(selector[5:].strip() or "@")
    if STARTS_XPATH.match(selector):
        return _xpath_fault(selector)
    return _css_fault(selector)


def _jmespath_fault(path: str) -> str | None:
    import jmespath
    from jmespath.exceptions import JMESPathError
    from jmespath.functions import Functions

    try:
        pending = [jmespath.compile(path).parsed]
    except (JMESPathError, RecursionError, ValueError) as error:
        reason = str(error).partition("\n")[0].rstrip(":.")
        if path.startswith("$"):
            return 'is JSONPath, not JMESPath. Leave out the "$.", as in json:data.jobs'
        return f'is not valid JMESPath ({reason}). A key that is not a plain English word needs quotes: json:"job-id"'
    while pending:
        node = pending.pop()
        if node["type"] == "function_expression" and not hasattr(Functions, f"_func_{node['value']}"):
            return f"calls {node['value']}(), which JMESPath does not have."
        pending += [child for child in node["children"] if isinstance(child, dict)]
    return None


def _xpath_fault(path: str) -> str | None:
    from lxml import etree

    try:
        etree.XPath(path)
    except (etree.XPathError, ValueError) as error:
        return f"is not valid XPath 1.0 ({error}). Check its brackets and quotes."
    for name in re.findall(r"(?<![\w.@-])(?<![^:]:)([A-Za-z][\w-]*)\s*\(", _QUOTED.sub("''", path)):
        if not _XPATH_WORD.fullmatch(name):
            return f"calls {name}(), which XPath 1.0 does not have. To cut a value, use `re`."
    return None


def _css_fault(selector: str) -> str | None:
    elements = re.sub(r"(^|[\s,>+~])\0", r"\1*", _CSS_ENDING.sub("\0", selector)).replace("\0", "")
    elements = re.sub(r"(^|,)\s*([>+~])", r"\1* \2", elements)
    unquoted = _QUOTED.sub("", elements)
    if "::" in unquoted:
        return "is not valid CSS. It may end in ::text or ::attr(NAME)."
    if unquoted.count("[") != unquoted.count("]") or unquoted.count("(") != unquoted.count(")"):
        return "is not valid CSS. Close its bracket."
    if _is_css(elements):
        return None
    if re.match(r"[\w*-]+(/|\[[@\d])", selector):
        return 'is not valid CSS. If it is XPath, start it with "./" or "//".'
    if re.search(r"[#.]\d|=\s*[^\"'\]\s]*[\d/.:]", selector):
        return 'is not valid CSS. Quote a value that is not a plain word, as in [id="1st"] or [href*="/job/"].'
    return "is not valid CSS. XPath starts with /, ./ or (, and JMESPath with json:."


def _is_css(selector: str) -> bool:
    """Extraction runs what lexbor knows on lexbor, and the rest, such as :contains(), through cssselect."""
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, ValueError):
        import cssselect

        try:
            cssselect.HTMLTranslator().css_to_xpath(for_cssselect(selector))
        except (cssselect.SelectorError, RecursionError):
            return False
    return True


def may_run_away(selector: str) -> bool:
    """Whether its time can grow much faster than the page does."""
    if selector.startswith("json:"):
        return False
    bare = _QUOTED.sub("", selector)
    is_long = any(len(part.replace(">", " ").split()) > 4 for part in bare.split(","))
    return bool(STARTS_XPATH.match(selector)) or is_long or any(sign in bare for sign in (":has(", "~", ":contains("))
