"""`freshcrawl add`: from careers pages to site files."""
