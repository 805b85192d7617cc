# A board that a Scrapy spider reads: wattle.py, beside this file.
spider: wattle.WattleSpider
start: http://127.0.0.31:${FRESHCRAWL_DEMO_PORT}/search   # optional: it replaces the spider's start_urls

fields:
  company: employer               # the items' other keys are standard names already
