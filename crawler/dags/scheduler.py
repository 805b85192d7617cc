"""Airflow's command, for the local scheduler. Each task is a fork of it, and so need not import what it has."""

import importlib

from crawler.stack import launcher

_MODULES = (
    *("airflow.dag_processing.dagbag", "jinja2.ext", "crawler.dags.catalog"),
    *("crawler.storage.feed", "crawler.storage.runs", "crawler.storage.migrations"),
)

if __name__ == "__main__":
    with launcher.running("crawler.cli.preloaded"):
        from airflow.__main__ import main

        for name in _MODULES:
            importlib.import_module(name)
        main()
