"""Imports Scrapy, and forks a process for each job."""

import gc
import os
import socket

from crawler import forks
from crawler.fetching.user_scrapy.inner import job

if __name__ == "__main__":
    job.preload()
    gc.freeze()
    connection, log = forks.serve()
    try:
        os.dup2(log, 1)
        os.dup2(log, 2)
        job.run(socket.socket(fileno=connection))
    finally:
        os._exit(1)
