"""Shows the crawldb, the segments and the linkdb as Nutch's readers do."""
