"""Airflow's DAGs and operators. Every task parses them anew, so they import no crawling or storage code."""
