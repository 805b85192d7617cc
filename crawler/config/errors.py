"""Errors that are shown to the user as they are, with no traceback."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class FreshcrawlError(Exception):
    """The work could not be finished. The message names the cause and the way out."""

    exit_code = 1


class UsageError(FreshcrawlError):
    """The user asked for something that cannot be meant."""

    exit_code = 2


@dataclass(frozen=True)
class Problem:
    """A fault, or with `warning` a doubt, at one line of a user's file."""

    file: Path
    line: int
    message: str
    warning: bool = False

    def __str__(self) -> str:
        here = Path.cwd()
        shown = self.file.relative_to(here) if self.file.is_relative_to(here) else self.file
        return f"{shown}:{self.line}: {'warning: ' if self.warning else ''}{self.message}"


def describe_faults(problems: Iterable[Problem]) -> str:
    """One on each line, without the warnings."""
    return "\n".join(str(problem) for problem in problems if not problem.warning)


class BrokenFile(UsageError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))
