"""RSS, Atom and JSON Feed."""

from crawler.sources.paged_list import PagedList


class Feed(PagedList):
    """A feed shows only the latest ads, so one that has dropped out of it may well be open."""

    proves_absence = False
