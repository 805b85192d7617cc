"""Asks before a command does what cannot be undone."""

import sys

import typer


def confirm(question: str) -> None:
    """Ends the command unless the answer is yes."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print("\nNothing was changed. --yes skips the question.", file=sys.stderr)
        raise typer.Exit(1)
