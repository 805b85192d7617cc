"""freshcrawl export"""

import csv
import io
import sys
import tempfile
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

import typer

from crawler.config.fields import PUBLISHED
from crawler.config.home import Home

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def command(
    region: Annotated[str, typer.Argument(help="The region, such as hk.")],
    form: Annotated[Literal["jsonl", "csv"], typer.Option("--format", help="JSON lines or CSV.")] = "jsonl",
) -> None:
    """Print every searchable document of a region."""
    import orjson

    from crawler.storage.solr.search import export, require_region

    home = Home.from_environment()
    require_region(home, region)
    docs = export(home.solr_url, region)
    if form == "jsonl":
        sys.stdout.buffer.writelines(orjson.dumps(doc, option=orjson.OPT_APPEND_NEWLINE) for doc in docs)
        return
    # The header names the extra fields, which are known only after the last document.
    with tempfile.TemporaryFile() as spool:
        names: set[str] = set()
        for doc in docs:
            names.update(doc)
            spool.write(orjson.dumps(doc, option=orjson.OPT_APPEND_NEWLINE))
        spool.seek(0)
        _write_csv([*PUBLISHED, *sorted(names.difference(PUBLISHED))], map(orjson.loads, spool))


def _write_csv(columns: Sequence[str], docs: Iterable[dict[str, Any]]) -> None:
    out = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="")
    try:
        writer = csv.writer(out)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(doc.get(name, "")) for name in columns] for doc in docs)
    finally:
        out.detach()


def _cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, int | float):
        return str(value).lower()
    text = "|".join(value) if isinstance(value, list) else str(value)
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text
