"""A connection to Postgres that runs the named queries of sql/queries.

Only this package names a query: sql/queries/TOPIC.sql is behind the typed functions of TOPIC.py.
"""

import io
import os
import re
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from enum import Enum
from functools import cache
from operator import itemgetter
from typing import IO, Any, TypeVar, cast

import orjson
import psycopg2
import psycopg2.errors
import psycopg2.extras

from crawler.config.bundled import bundled
from crawler.config.errors import FreshcrawlError

T = TypeVar("T")

OLDEST_POSTGRES = 14


class DatabaseUnavailable(FreshcrawlError):
    """Postgres cannot be reached, or cannot do the work: a full disk, a shutdown."""


class Busy(FreshcrawlError):
    """Another process holds the lock."""


@cache
def _topic(topic: str) -> dict[str, str]:
    text = (bundled("sql") / "queries" / f"{topic}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- (\w+) --$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def named_query(name: str) -> str:
    """The SQL under `-- NAME --` in sql/queries/TOPIC.sql, for "TOPIC.NAME"."""
    topic, _, query = name.partition(".")
    return _topic(topic)[query]


def as_json(value: object) -> str:
    """Many rows travel as one JSON parameter, which Postgres parses faster than a long VALUES list."""
    return orjson.dumps(value).decode()


def as_ids(ids: Iterable[int]) -> str:
    """An array literal, for a parameter that the query casts to bigint[]."""
    return "{" + ",".join(map(str, ids)) + "}"


def _cell(value: object) -> bytes:
    """In the text format of COPY. What is not a string goes as JSON, which suits numbers too."""
    if value is None:
        return rb"\N"
    text = value.encode() if isinstance(value, str) else orjson.dumps(value)
    return text.replace(b"\\", rb"\\").replace(b"\n", rb"\n").replace(b"\r", rb"\r").replace(b"\t", rb"\t")


@cache
def _builder(kind: Any, columns: tuple[str, ...]) -> Callable[[tuple[Any, ...]], Any]:
    """Makes the dataclass from the columns that have the names of its fields."""
    wanted = fields(kind)
    if missing := [field.name for field in wanted if field.name not in columns]:
        raise TypeError(f"The query gives no {', '.join(missing)} for {kind.__name__}.")
    pick = itemgetter(*(columns.index(field.name) for field in wanted))
    enums = [(n, one.type) for n, one in enumerate(wanted) if isinstance(one.type, type) and issubclass(one.type, Enum)]

    def build(row: tuple[Any, ...]) -> Any:
        values = list(pick(row))
        for place, enum in enums:
            values[place] = enum(values[place])
        return kind(*values)

    return build


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


class Database:
    """Each query commits by itself, unless it runs inside `transaction` or `writing`."""

    def __init__(self, url: str, purpose: str = "freshcrawl") -> None:
        try:
            self._connection = psycopg2.connect(
                url,
                application_name=f"{purpose} (pid {os.getpid()} on {socket.gethostname()})",
                client_encoding="utf8",
                connect_timeout=10,
            )
        except psycopg2.ProgrammingError:
            raise FreshcrawlError("FRESHCRAWL_DB_URL must look like postgresql://USER:PASSWORD@HOST/NAME.") from None
        except psycopg2.OperationalError as error:
            raise DatabaseUnavailable(
                f"Cannot reach Postgres: {_first_line(error)}. Run `freshcrawl up`, or check FRESHCRAWL_DB_URL."
            ) from None
        if (version := self._connection.server_version // 10_000) < OLDEST_POSTGRES:
            self._connection.close()
            raise FreshcrawlError(
                f"freshcrawl needs Postgres {OLDEST_POSTGRES} or later, and FRESHCRAWL_DB_URL leads to {version}."
            )
        self._connection.autocommit = True
        psycopg2.extras.register_default_jsonb(self._connection, loads=orjson.loads)
        psycopg2.extras.register_default_json(self._connection, loads=orjson.loads)
        self._cursor: Any = self._connection.cursor()
        self._in_transaction = False
        self.run("session.configure")

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @property
    def is_closed(self) -> bool:
        return bool(self._connection.closed)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except psycopg2.errors.LockNotAvailable:
            raise Busy("Timed out waiting for a lock.") from None
        except (psycopg2.OperationalError, psycopg2.InterfaceError) as error:
            raise DatabaseUnavailable(f"Postgres failed: {_first_line(error)}") from None

    def script(self, sql: str, params: dict[str, object] | None = None) -> None:
        with self._translating():
            self._cursor.execute(sql, params)

    def run(self, query: str, /, **params: object) -> int:
        """Returns the number of rows that the query touched."""
        self.script(named_query(query), params)
        return int(self._cursor.rowcount)

    def rows(self, kind: type[T], query: str, /, **params: object) -> list[T]:
        self.run(query, **params)
        columns = tuple([column.name for column in self._cursor.description])
        return list(map(_builder(cast(Any, kind), columns), self._cursor.fetchall()))

    def row(self, kind: type[T], query: str, /, **params: object) -> T | None:
        return next(iter(self.rows(kind, query, **params)), None)

    def one(self, kind: type[T], query: str, /, **params: object) -> T:
        """For a query that always gives one row."""
        [row] = self.rows(kind, query, **params)
        return row

    def value(self, query: str, /, **params: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.values(query, **params)), None)

    def values(self, query: str, /, **params: object) -> list[Any]:
        self.run(query, **params)
        return [row[0] for row in self._cursor.fetchall()]

    def pairs(self, query: str, /, **params: object) -> dict[Any, Any]:
        """The second column by the first."""
        self.run(query, **params)
        return dict(self._cursor.fetchall())

    def write(self, query: str, rows: Iterable[object], /, **params: object) -> int:
        """Runs a query that reads %(rows)s, unless there are none."""
        listed = list(rows)
        return self.run(query, rows=as_json(listed), **params) if listed else 0

    def copy(self, query: str, data: IO[bytes]) -> None:
        with self._translating():
            self._cursor.copy_expert(named_query(query), data, size=2**18)

    def copy_rows(self, query: str, rows: Iterable[Iterable[object]]) -> None:
        """For rows with long texts, at a third of the cost of `write`."""
        self.copy(query, io.BytesIO(b"".join([b"\t".join(map(_cell, row)) + b"\n" for row in rows])))

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator["Database"]:
        """Inside another, it is part of that one. Without `keep`, it is rolled back, and nobody else ever sees it."""
        if self._in_transaction:
            yield self
            return
        self.script("BEGIN")
        self._in_transaction, ending = True, "ROLLBACK"
        try:
            yield self
            ending = "COMMIT" if keep else ending
        finally:
            self._in_transaction = False
            if ending == "COMMIT" or not self.is_closed:
                self.script(ending)

    @contextmanager
    def writing(self, region: str) -> Iterator["Database"]:
        """A transaction that is the region's only writer.

        Every change to a region's ads goes through one, so what it reads stays true until it commits, and
        steps that run side by side cannot deadlock. Keep it short, and off the network.
        """
        with self.transaction():
            self.run("session.lock_writes", region=region)
            yield self
