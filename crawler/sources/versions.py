"""Tells whether a list's page is the same as last time, if possible without downloading it."""

from dataclasses import dataclass, replace

from crawler.config.request import Request
from crawler.config.site import Site
from crawler.extraction.hooks import hook_file
from crawler.extraction.records import Page
from crawler.sources.verdicts import plain_validator
from crawler.storage.keys import digest


@dataclass(frozen=True)
class Version:
    body: int
    """A digest of its address, status and body."""
    etag: str | None = None
    last_modified: str | None = None
    trusted: bool = True
    """False once the body has changed and the validators have not."""

    @classmethod
    def of(cls, page: Page, before: "Version | None") -> "Version":
        if before and page.status == 304:
            return before
        body = digest(page.body) ^ digest(f"{page.status} {page.url}".encode())
        if page.status != 200:
            return cls(body)
        etag, modified = (plain_validator(page.header(name)) for name in ("ETag", "Last-Modified"))
        # Dates count whole seconds, so a list that changed in the second of this reply may change again unnoticed.
        found = cls(body, etag, None if etag or modified == page.header("Date") else modified)
        if before is None:
            return found
        lied = bool(found.conditions) and found.conditions == before.conditions and body != before.body
        return replace(found, trusted=before.trusted and not lied)

    @property
    def conditions(self) -> tuple[tuple[str, str], ...]:
        pairs = (("If-None-Match", self.etag), ("If-Modified-Since", self.last_modified))
        return tuple((name, value) for name, value in pairs if value)

    def ask(self, request: Request) -> Request:
        """The request, made conditional. A condition on a POST would mean something else."""
        if self.trusted and request.method == "GET":
            return replace(request, headers=(*request.headers, *self.conditions))
        return request


def reading_rules(site: Site) -> tuple[object, ...]:
    """When one of these changes, the same body may give other ads."""
    hook = hook_file(site.hook, site.file) if site.hook else None
    return site.frontpage, site.linkpage, site.encoding, site.hook, hook and hook.read_bytes()
