"""Fetches servers and tools from conda-forge into a cache, once."""

import hashlib
import logging
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from crawler.config.errors import FreshcrawlError
from crawler.stack.files import locked

log = logging.getLogger(__name__)

# A Postgres data folder opens only under the major version that made it.
PACKAGES = {
    "postgres": ("postgresql 18.*",),
    "solr": ("apache-solr 9.10.*", "openjdk 21.*"),
    "seaweedfs": ("seaweedfs 4.*",),
    "valkey": ("valkey-server 9.*",),
    "prometheus": ("prometheus 2.*",),
    "nginx": ("nginx 1.*",),
    "docker-compose": ("docker-compose 5.*",),
}


def user_cache() -> Path:
    return user_cache_path("freshcrawl")


def provide(name: str, cache: Path | None = None) -> Path:
    """The folder whose `bin` holds the programs of `name`, a key of PACKAGES."""
    cache = cache or user_cache()
    digest = hashlib.sha256(repr((platform.machine(), PACKAGES[name])).encode()).hexdigest()[:8]
    prefix = cache / f"{name}-{digest}"
    # Installed files name their own folder, so they cannot be built elsewhere and moved in.
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    try:
        if not cache.is_dir():
            cache.mkdir(parents=True, exist_ok=True)
            cache.chmod(0o755)
        with locked(cache / f"{name}.lock", f"Waiting for another process to fetch {name}") as lock:
            if not complete.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                _fetch(name, prefix, cache, lock)
                complete.touch()
    except OSError as error:
        raise FreshcrawlError(
            f"Cannot install {name} in {cache}: {error}. Set XDG_CACHE_HOME to use another folder."
        ) from None
    return prefix


def _fetch(name: str, prefix: Path, cache: Path, lock: int) -> None:
    log.info("Fetching %s from conda-forge into %s (first use only)", name, cache)
    # A child can be interrupted mid-download, and it holds the lock for as long as it writes.
    done = subprocess.run(
        [sys.executable, "-P", "-m", "crawler.stack.conda", os.fspath(prefix), os.fspath(cache), *PACKAGES[name]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        pass_fds=[lock],
        umask=0o022,
        check=False,
    )
    if done.returncode:
        cause = done.stdout.strip() or f"the installer ended with status {done.returncode}"
        raise FreshcrawlError(f"Could not fetch {name} from conda-forge: {cause}\nCheck the network, then try again.")
