"""Fixtures for all tests. A server starts when a test first asks for it."""

import os
import signal
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from tests.support import servers
from tests.support.stack import Stack

_NO_CALLS_HOME = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "DO_NOT_TRACK": "1",
    "SCARF_ANALYTICS": "false",
    "OTEL_SDK_DISABLED": "true",
}


@pytest.fixture(scope="session", autouse=True)
def _own_environment():
    """Keeps the developer's servers, accounts and settings out of reach, for fixtures of every scope."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("FRESHCRAWL_", "AWS_", "AIRFLOW"))]:
            patch.delenv(name)
        for name, value in _NO_CALLS_HOME.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(autouse=True)
def _restore_environment():
    before = dict(os.environ)
    yield
    for name in [name for name in os.environ if name.startswith("FRESHCRAWL_") and name not in before]:
        del os.environ[name]


@pytest.fixture(scope="session")
def postgres_server(tmp_path_factory):
    with servers.postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def postgres_programs(postgres_server, monkeypatch):
    pid = int((postgres_server.data / "postmaster.pid").read_text().split()[0])
    folders = (Path(psutil.Process(pid).cmdline()[0]).parent, Path(sys.executable).parent)
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


@pytest.fixture
def db_url(postgres_server):
    """A fresh, empty database."""
    name = f"test_{uuid.uuid4().hex}"
    servers.administer(postgres_server, f"CREATE DATABASE {name}")
    yield postgres_server.url(name)
    servers.administer(postgres_server, f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def solr_url(tmp_path_factory):
    with servers.solr(tmp_path_factory.mktemp("solr")) as server:
        yield server.url


@pytest.fixture(scope="session")
def s3_endpoint(tmp_path_factory):
    with servers.seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as endpoint:
        yield endpoint


@pytest.fixture
def s3_url(s3_endpoint, monkeypatch):
    """A fresh s3://bucket/prefix, with the environment set for boto3."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", servers.S3_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", servers.S3_SECRET)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    return f"s3://{servers.S3_BUCKET}/{uuid.uuid4().hex}"


@pytest.fixture(scope="session")
def airflow_stack(tmp_path_factory):
    """The whole stack, Airflow included, with no region. Add yours with `with airflow_stack.region(...)`."""
    stack = Stack(tmp_path_factory.mktemp("airflow-stack"))
    try:
        stack.cli("up")
        yield stack
    finally:
        stack.cli("down")


@pytest.fixture(scope="session", autouse=True)
def _stop_servers_when_terminated():
    """Servers outlive their parent by design, so SIGTERM must unwind the fixtures as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    yield
    signal.signal(signal.SIGTERM, before)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay on one worker, to share its fixtures. So do all that need Airflow, which is slow to start."""
    for item in items:
        group = "airflow" if "airflow_stack" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
