"""The Nutch-style crawl, which follows links from seeds."""
