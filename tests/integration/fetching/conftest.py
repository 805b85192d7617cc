import os
import socket
from contextlib import ExitStack, contextmanager

import pytest

from crawler.steps import runner
from crawler.storage.hosts import SharedHosts
from tests.support.project import Project
from tests.support.web import Web


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def make_web():
    with ExitStack() as servers:

        def make(routes=None, **options):
            web = Web(routes, **options)
            servers.callback(web.stop)
            return web

        yield make


@pytest.fixture
def web(make_web):
    return make_web()


@pytest.fixture
def names(monkeypatch):
    """The only names that resolve, and all to loopback. A value is called first."""
    known = {}

    def resolve(host, port, *_, **__):
        if host not in known and host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        if known.get(host):
            known[host]()
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return known


@pytest.fixture
def project(tmp_path, monkeypatch, db_url):
    """Without Solr, which no network step needs."""
    monkeypatch.setenv("FRESHCRAWL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FRESHCRAWL_REGIONS", str(tmp_path / "regions"))
    monkeypatch.setenv("FRESHCRAWL_DB_URL", db_url)
    return Project()


@pytest.fixture
def shared(project):
    """Defines a region with one site. Gives a context manager for the site and the hosts in Postgres."""

    def define(web, code="hk", **keys):
        folder = project.region(code)
        folder.add_site("board", {"start": f"{web.origin}/", **keys})

        @contextmanager
        def opened():
            with runner.open_context(project.home, folder.load(), "test") as context:
                yield context.region.sites["board"], SharedHosts(context.db, context.site_ids)

        with opened():
            return opened

    return define
