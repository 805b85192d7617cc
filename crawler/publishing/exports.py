"""What `export` writes. No format holds more than a page of documents in memory."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import orjson

from crawler.config.cells import inert
from crawler.config.clock import iso
from crawler.config.fields import PUBLISHED
from crawler.storage import documents
from crawler.storage.migrations import open_database

Document = dict[str, Any]

_AT_A_TIME = 500


def closed_documents(db_url: str, region: str) -> Iterator[Document]:
    """As they last were, with `closed_at`."""
    with open_database(db_url, "freshcrawl export") as db:
        settings, after = documents.settings(db, region), 0
        while closed := documents.closed(db, region, after, _AT_A_TIME):
            after = max(closed)
            for row in sorted(documents.load(db, closed), key=lambda row: row.id):
                if row.fields is not None:  # else `retention` has just passed
                    yield documents.public(documents.document(region, row, settings)) | {
                        "closed_at": iso(closed[row.id])
                    }


def write_lines(out: IO[bytes], docs: Iterable[Document]) -> None:
    out.writelines(orjson.dumps(doc, option=orjson.OPT_APPEND_NEWLINE) for doc in docs)


def write_script_lines(out: IO[bytes], docs: Iterable[Document]) -> None:
    """With no `<`, so that each line can stand inside a <script> element."""
    out.writelines(orjson.dumps(doc, option=orjson.OPT_APPEND_NEWLINE).replace(b"<", rb"\u003c") for doc in docs)


def write_csv(out: IO[bytes], docs: Iterable[Document], more_columns: Sequence[str] = ()) -> None:
    # The header names the extra fields, which are known only after the last document.
    with tempfile.TemporaryFile() as spool:
        names: set[str] = set()
        for doc in docs:
            names.update(doc)
            write_lines(spool, [doc])
        spool.seek(0)
        columns = [*PUBLISHED, *more_columns, *sorted(names.difference(PUBLISHED, more_columns))]
        text = io.TextIOWrapper(out, encoding="utf-8", newline="")
        try:
            writer = csv.writer(text)
            writer.writerow(map(_cell, columns))
            writer.writerows([_cell(doc.get(name, "")) for name in columns] for doc in map(orjson.loads, spool))
        finally:
            text.detach()


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return str(value).lower()
    return inert("|".join(value) if isinstance(value, list) else str(value))
