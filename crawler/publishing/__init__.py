"""Keeps Solr equal to Postgres."""
