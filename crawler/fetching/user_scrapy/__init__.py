"""Runs users' spiders and middlewares in a real Scrapy, in a process of its own that has no downloader.

That process asks the fetcher for each page, so no setting or code of the user's comes between a request and the origin
rule, robots.txt or the pace. If it hangs or crashes, it is killed, and no other site notices.

On our side are launcher.py, middlewares.py and spider_process.py. `inner` runs on the other.
"""
