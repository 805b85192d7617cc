"""Which list page is read next."""
