"""Picks the class that reads a site. No step asks which kind it has."""

from crawler.config.site import PARTNER_FEEDS, Site
from crawler.sources.feed import Feed
from crawler.sources.harvest import HarvestList, HarvestPages
from crawler.sources.paged_list import PagedList
from crawler.sources.pages import AdPages
from crawler.sources.partner_feed import PartnerFeed
from crawler.sources.sitemap import Sitemap
from crawler.sources.source import Checkpoint, Source
from crawler.sources.split_list import SplitList

KINDS: dict[str, type[Source]] = {"list": PagedList, "sitemap": Sitemap, "feed": Feed, "harvest": HarvestList}
"""By the `kind` of a site's frontpage."""
KINDS |= dict.fromkeys(PARTNER_FEEDS, PartnerFeed)


def source_of(site: Site, region: str = "", checkpoint: Checkpoint = tuple) -> Source:
    """For a board. The region's code goes into the keys of its ads."""
    assert site.frontpage
    if site.spider:
        from crawler.sources.spider.source import SpiderSource

        return SpiderSource(site, pages_of(site), region, checkpoint)
    if site.frontpage.split and site.frontpage.kind == "list" and not site.frontpage.harvest:
        return SplitList(site, pages_of(site), region, checkpoint)
    kind = "harvest" if site.frontpage.harvest else site.frontpage.kind
    return KINDS[kind](site, pages_of(site), region, checkpoint)


def pages_of(site: Site) -> AdPages:
    """For a board's detail pages, and for the pages of a link crawl."""
    return HarvestPages(site) if site.linkpage and site.linkpage.harvest else AdPages(site)
