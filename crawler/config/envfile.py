"""The file `env` in the home: NAME=value lines, as shells and .env files have them."""

import io
import re
from pathlib import Path

from crawler.config.errors import Problem
from crawler.config.textfile import read_text

_NAME = re.compile(r"(?:(?:export|set)\s+)?([A-Za-z_]\w*)\s*(?:=|:\s)", re.ASCII)
_CURLY = re.compile(r"\s*(?:“(.*)”|‘(.*)’)\s*(?:#.*)?")
_SHELL_ESCAPES = {r"\"": r"\"", r"\\": r"\\", r"\$": "$"}


def read_env(file: Path) -> tuple[dict[str, str], list[Problem]]:
    """The variables, and a warning for each line that sets none. Nothing in a value is expanded."""
    values, problems = {}, []
    # Line by line, so that one stray quote cannot swallow the variables after it.
    for number, line in enumerate(map(str.strip, read_text(file, 2**20).split("\n")), 1):
        if name := _NAME.match(line):
            values[name[1]] = _value(line[name.end() :])
        elif line and not line.startswith("#"):
            problems.append(Problem(file, number, "this line is skipped. Write NAME=value.", warning=True))
    return values, problems


def _value(written: str) -> str:
    from dotenv.parser import parse_stream

    def parse(text: str) -> str | None:
        return next(parse_stream(io.StringIO(f"NAME={text}"))).value

    if (value := parse(_respell(written))) is not None:
        return value
    # Behind another character, the quotes of "Job Search" <jobs@example.com> are a part of the value.
    return (parse(f"_{written.lstrip()}") or "")[1:]


def _respell(value: str) -> str:
    r"""A shell's quoting in python-dotenv's, which has no curly quotes and would find a line break in "C:\new"."""
    if curly := _CURLY.fullmatch(value):
        return "'" + re.sub(r"['\\]", r"\\\g<0>", curly[1] or curly[2] or "") + "'"
    if value.lstrip().startswith("'"):
        return value.replace("\\", r"\\")
    if value.lstrip().startswith('"'):
        return re.sub(r"\\.", lambda escape: _SHELL_ESCAPES.get(escape[0], "\\" + escape[0]), value)
    return value
