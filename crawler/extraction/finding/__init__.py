"""Finds the fields of an ad that no selector, JobPosting or list entry gives."""
