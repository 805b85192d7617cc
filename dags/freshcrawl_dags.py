"""The DAGs: crawl_<region> for each region, serving_index and backfill_region.

Copy this file into any Airflow's dags folder. The DAGs are built in crawler/dags/, so an upgrade needs no new copy.
"""

# Airflow parses only files that mention it, and imports ahead of time what they import from it.
from airflow.sdk import DAG

from crawler.dags.catalog import all_dags

dag: DAG
for dag in all_dags():
    globals()[dag.dag_id] = dag
