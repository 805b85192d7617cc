"""One Solr node in cloud mode, with its embedded ZooKeeper, on loopback."""

import json
from dataclasses import dataclass
from pathlib import Path

from crawler.config.errors import FreshcrawlError
from crawler.stack import network
from crawler.stack.network import HOST
from crawler.stack.processes import Launch
from crawler.stack.programs import provide

DEFAULT_HEAP = "1g"

_ZOOKEEPER = """\
tickTime=2000
initLimit=10
syncLimit=5
admin.enableServer=false
autopurge.snapRetainCount=3
autopurge.purgeInterval=1
clientPort={port}
"""


@dataclass(frozen=True)
class Solr:
    data: Path
    port: int
    zookeeper_port: int
    heap: str = DEFAULT_HEAP

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/solr"

    def prepare(self, log: Path, *java_options: str) -> Launch:
        """Fetch the programs and make the data folder, if need be."""
        prefix = provide("solr").resolve()
        install = prefix / "libexec" / "apache-solr"
        server = install / "server"
        data = self.data.resolve()
        for folder in ("cores", "logs", "tmp"):
            (data / folder).mkdir(parents=True, exist_ok=True)
        (data / "cores" / "zoo.cfg").write_text(_ZOOKEEPER.format(port=self.zookeeper_port))
        properties = {
            "host": HOST,
            "jetty.port": self.port,
            "jetty.home": server,
            "solr.jetty.host": HOST,
            "solr.zk.embedded.host": HOST,
            "zkRun": "",
            # A killed node's session must lapse before the node can join again.
            "zkClientTimeout": 10_000,
            "solr.solr.home": data / "cores",
            "solr.log.dir": data / "logs",
            "solr.log.muteconsole": "",
            "solr.install.dir": install,
            "solr.install.symDir": install,
            "solr.default.confdir": server / "solr" / "configsets" / "_default" / "conf",
            "java.io.tmpdir": data / "tmp",
            "java.security.manager": "",
            "java.security.policy": server / "etc" / "security.policy",
            "java.security.properties": server / "etc" / "security.properties",
            "solr.internal.network.permission": "*",
            "user.timezone": "UTC",
            "java.net.preferIPv4Stack": "true",
        }
        # Not bin/solr: it opens a third port, which stops the server for anyone who sends the well-known key.
        command = [
            str(prefix / "lib" / "jvm" / "bin" / "java"),
            f"-Xmx{self.heap}",
            # The parallel collector takes a tenth less CPU, but its pauses grow with the heap.
            "-XX:+UseParallelGC" if self.heap == DEFAULT_HEAP else "-XX:+UseG1GC",
            "-XX:+PerfDisableSharedMem",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:CompileCommand=exclude,com.github.benmanes.caffeine.cache.BoundedLocalCache::put",  # SOLR-16463
            *(f"-D{name}={value}" for name, value in properties.items()),
            *java_options,
            *("-jar", "start.jar", "--module=http", "--module=gzip"),
        ]
        # Under the C locale Java cannot open a path that is not ASCII.
        return Launch("solr", command, log, server, self.ready, env={"LC_ALL": "C.UTF-8"}, stop_seconds=60)

    def ready(self) -> bool:
        """Whether every core on disk that can load is serving. Solr's own check misses those of an earlier port."""
        cores = network.get(self.port, "/solr/admin/cores?action=STATUS&indexInfo=false")
        cluster = cores and network.get(self.port, "/solr/admin/collections?action=CLUSTERSTATUS")
        if not (cores and cluster and network.get(self.port, "/solr/admin/info/health")):
            return False
        expected = {file.parent.name for file in (self.data / "cores").glob("*/core.properties")}
        expected -= json.loads(cores)["initFailures"].keys()
        # After a kill, the cluster's state says "active" while the cores are still loading.
        loaded = {name for name, core in json.loads(cores)["status"].items() if "startTime" in core}
        return all(
            replica["state"] == "active" and replica["base_url"] == self.url and replica["core"] in loaded
            for collection in json.loads(cluster)["cluster"]["collections"].values()
            for shard in collection["shards"].values()
            for replica in shard["replicas"].values()
            if replica["core"] in expected
        )


def check_external(url: str) -> None:
    """Refuse a user's Solr that does not answer, or is not in cloud mode."""
    import requests

    try:
        response = requests.get(f"{url}/admin/collections", params={"action": "LIST"}, timeout=15)
    except (requests.RequestException, ValueError) as error:
        cause = f"cannot be reached ({type(error).__name__})"  # The error's text may hold the password.
    else:
        if response.ok and '"collections"' in response.text:
            return
        cause = {
            400: "is not in cloud mode",
            401: "wants a user and password, as in http://USER:PASSWORD@HOST/solr",
            403: "does not let this user list collections",
        }.get(response.status_code, f"did not list its collections (HTTP {response.status_code})")
    raise FreshcrawlError(f"Solr at {network.without_password(url)} {cause}. Check FRESHCRAWL_SOLR_URL.")
