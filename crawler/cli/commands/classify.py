"""`freshcrawl classify`: what the classifier makes of raw fields."""

import io
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from crawler.config import clock
from crawler.config.errors import Problem, UsageError
from crawler.config.home import Home
from crawler.config.moments import read_moment

_STDIN = Path("<stdin>")
_EXAMPLE = '{"title": "Accountant", "salary": "$30K"}'
_NO_DATA = ("#", "//", "```")
_STARTS_INDENTED = re.compile(r"\s*(?:[\[{]\s*$|\[\s*[{\]])")
_SPARE_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*(?:[}\]]|$))', re.DOTALL)
_VALUE = re.compile(r"\S")
# Python writes NaN for a table's empty cell.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def command(
    region: Annotated[str, typer.Argument(metavar="REGION", help="The region whose tables and time zone apply.")],
    now: Annotated[
        str | None, typer.Option(metavar="ISO", help="Read dates against this moment; local time if it has no offset.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the alias or rule that decided each field.")] = False,
) -> None:
    """Read JSON lines of raw fields from stdin, and print them with their codes, numbers and dates."""
    from crawler.classifier import load_classifier
    from crawler.config.regions import load_settings

    settings = load_settings(Home.from_environment(), region)
    moment = clock.now() if now is None else read_moment(now, settings.timezone)
    if moment is None:
        raise UsageError(f'--now "{now}" is not an ISO 8601 time. Write it as 2026-03-10T12:00:00+08:00.')
    classifier = load_classifier(settings)
    for problem in classifier.problems:
        print(problem, file=sys.stderr)
    failed = any(not problem.warning for problem in classifier.problems)
    for ad in _ads("" if line.lstrip().startswith(_NO_DATA) else line for line in _input_lines()):
        if isinstance(ad, Problem):
            print(ad, file=sys.stderr)
            failed = True
            continue
        result = classifier.classify({name.strip().lower(): _as_text(value) for name, value in ad.items()}, moment)
        ad |= result.fields
        if explain:
            ad |= {"explain": result.reasons, "unmatched": [name for name, _ in result.unmatched]}
        # The escape of a lone surrogate is valid JSON too.
        sys.stdout.buffer.write(json.dumps(ad, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n")
    sys.stdout.buffer.flush()
    if failed:
        raise typer.Exit(UsageError.exit_code)


def _input_lines() -> Iterator[str]:
    from crawler.config.textfile import lines_of

    if sys.stdin.isatty():
        print(f"Type one ad a line, as in {_EXAMPLE}, then Ctrl-D.", file=sys.stderr)
    return lines_of(io.BytesIO(sys.stdin.buffer.read()), _STDIN)


def _ads(lines: Iterator[str]) -> Iterator[dict[str, Any] | Problem]:
    """Input that begins as a JSON array, or as an indented object, is read whole. Otherwise each line stands alone."""
    first = True
    for number, line in enumerate(lines, 1):
        if line.strip():
            whole = first and _STARTS_INDENTED.match(line)
            yield from _ads_in("\n".join([line, *lines]) if whole else line, number, arrays=bool(whole))
            first = False


def _ads_in(text: str, line: int, *, arrays: bool) -> Iterator[dict[str, Any] | Problem]:
    """The ads of a text that starts on this line, up to its first fault of syntax."""

    def fault(at: int, cause: str) -> Problem:
        return Problem(_STDIN, at, f"{cause} Write one ad a line, as in {_EXAMPLE}.")

    text = _SPARE_COMMA.sub(lambda found: found[1] or " ", text)
    end = 0
    try:
        while next_value := _VALUE.search(text, end):
            value, end = _DECODER.raw_decode(text, next_value.start())
            for ad in value if arrays and isinstance(value, list) else [value]:
                yield ad if isinstance(ad, dict) else fault(line, "this is not a JSON object.")
    except json.JSONDecodeError as error:
        yield fault(line + error.lineno - 1, f"bad JSON at column {error.colno}: {error.msg}.")
    except (RecursionError, ValueError):
        yield fault(line, "the JSON nests too deeply, or holds too long a number.")


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return json.dumps(value, ensure_ascii=False)
