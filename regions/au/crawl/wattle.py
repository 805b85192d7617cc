"""An ordinary Scrapy spider for the demo board "wattle". It also runs alone: scrapy runspider wattle.py -O ads.json"""

import json
import os

import scrapy


class WattleSpider(scrapy.Spider):
    name = "wattle"
    start_urls = (f"http://127.0.0.31:{os.environ.get('FRESHCRAWL_DEMO_PORT', 8790)}/search",)

    def parse(self, response):
        yield from response.follow_all(css="article[data-job] h3 a", callback=self.parse_job)
        yield from response.follow_all(css="nav a.more")

    def parse_job(self, response):
        for script in response.css('script[type="application/ld+json"]::text').getall():
            posting = json.loads(script)
            yield {
                "url": response.url,
                "title": posting["title"],
                "employer": posting["hiringOrganization"]["name"],
                "location": posting["jobLocation"]["address"]["addressLocality"],
                "salary": posting["baseSalary"],
                "posted": posting["datePosted"],
                "valid_through": posting["validThrough"],
                "employment_type": posting["employmentType"],
                "description": posting["description"],
            }
