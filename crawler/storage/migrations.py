"""Brings a database to the schema that this code needs."""

from pathlib import Path

from crawler.config.bundled import bundled
from crawler.config.errors import FreshcrawlError
from crawler.storage import locks
from crawler.storage.db import Database


def migrate(db_url: str) -> None:
    open_database(db_url).close()


def open_database(db_url: str, purpose: str = "freshcrawl") -> Database:
    """Connects, and applies any migration that is missing."""
    db = Database(db_url, purpose)
    try:
        if _pending(db):
            with locks.holding(db, locks.MIGRATIONS):
                db.run("migrations.create_table")
                for version, file in _pending(db):
                    with db.transaction():
                        db.script(file.read_text(encoding="utf-8"))
                        db.run("migrations.record", version=version, name=file.stem)
    except BaseException:
        db.close()
        raise
    return db


def schema_version(db: Database) -> int:
    return int(max(db.values("migrations.versions")))


def _pending(db: Database) -> list[tuple[int, Path]]:
    known = sorted((int(file.name[:4]), file) for file in (bundled("sql") / "migrations").glob("[0-9]*.sql"))
    applied = set(db.values("migrations.versions") if db.value("migrations.has_table") else ())
    if (current := max(applied, default=0)) > known[-1][0]:
        raise FreshcrawlError(
            f"The database has schema version {current}, and this freshcrawl knows only up to {known[-1][0]}. "
            "Upgrade freshcrawl; nothing was changed."
        )
    return [(version, file) for version, file in known if version not in applied]
