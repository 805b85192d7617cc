"""Logins that a board refused, so that all steps together try again ever more slowly."""

from dataclasses import dataclass
from datetime import datetime

from crawler.storage.db import Database


@dataclass(frozen=True)
class FailedLogin:
    settings: int
    """A few bits of a digest of what was sent. Other settings are tried at once."""
    failures: int
    next_try: datetime
    problem: str


def failed(db: Database, site_id: int) -> FailedLogin | None:
    return db.row(FailedLogin, "logins.failed", site_id=site_id)


def save(db: Database, site_id: int, login: FailedLogin | None) -> None:
    """None: the site's login works again."""
    if login:
        db.run("logins.save", site_id=site_id, **vars(login))
    else:
        db.run("logins.clear", site_id=site_id)
