"""Which DAGs there are. Users' copies of the DAG file import `all_dags`, so its name and place must stay."""

from collections.abc import Iterator

from airflow.sdk import DAG

from crawler.config.home import Home
from crawler.config.regions import region_codes, region_folders
from crawler.dags.backfill import backfill_dag
from crawler.dags.crawl import crawl_dag
from crawler.dags.serving_index import serving_index_dag


def all_dags() -> Iterator[DAG]:
    home = Home.from_environment()
    # A folder with an unusable name gets a DAG too, which says what is wrong.
    for folder in region_folders(home):
        yield crawl_dag(home, folder.name)
    codes = region_codes(home)
    yield serving_index_dag(codes)
    yield backfill_dag(home, codes)
