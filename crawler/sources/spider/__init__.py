"""A site that a user's Scrapy spider reads. docs/design/spiders.md has the rules."""
