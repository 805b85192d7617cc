"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

LINE_EVERY_S = 5.0


@contextmanager
def showing(title: str, things: str = "ads") -> Iterator[Callable[[int, int | None], None]]:
    """Yields a function that takes how many are done, and their total if that is known."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    due = 0.0

    def line(done: int, total: int | None) -> None:
        nonlocal due
        if monotonic() >= due or done == total:
            due = monotonic() + LINE_EVERY_S
            print(f"{title}: {done:,}{'' if total is None else f' of {total:,}'} {things}", file=sys.stderr, flush=True)

    yield line
