"""Writing and testing a site's definition."""
