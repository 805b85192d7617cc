"""The servers of docker-compose.yml as local programs, with its commands and settings but loopback ports."""

import os
import select
import socket
import socketserver
import subprocess
import threading
from contextlib import suppress
from dataclasses import replace

from crawler.stack import network
from crawler.stack.network import HOST
from crawler.stack.processes import Launch
from crawler.stack.programs import provide
from crawler.stack.solr import Solr
from tests.support.compose import ROOT


def ask(port, words):
    with suppress(OSError), socket.create_connection((HOST, port), timeout=5) as connection:
        connection.sendall(words)
        return connection.recv(1000)
    return b""


def set_up_postgres(server, service):
    """What the image does on an empty volume."""
    (script,) = (mount["source"] for mount in service["volumes"] if "initdb.d" in mount["target"])
    command = [server._bin / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", script, server.url("postgres")]
    subprocess.run(command, env=service["environment"], check=True)


def valkey(folder, service, port):
    program, *options = service["command"]
    command = [str(provide("valkey") / "bin" / program), *options, "--bind", HOST, "--port", str(port)]
    return Launch("valkey", command, folder / "log", folder, lambda: ask(port, b"PING\r\n").startswith(b"-NOAUTH"))


def seaweedfs(folder, service, port, spare_ports):
    names = [
        "s3.port.grpc",
        *(f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")),
    ]
    command = [str(provide("seaweedfs") / "bin" / "weed"), *(w.replace("0.0.0.0", HOST) for w in service["command"])]
    command += [f"-dir={folder}", f"-s3.port={port}", *(f"-{name}={spare_ports.pop()}" for name in names)]

    def ready():
        return network.get(port, "/healthz") is not None

    return Launch("s3", command, folder / "log", folder, ready, env=service["environment"], stop_seconds=0)


def zookeeper(folder, port):
    """From the copy inside Solr, as a process of its own."""
    prefix = provide("solr")
    server = prefix / "libexec" / "apache-solr" / "server"
    settings = (
        f"dataDir={folder}\nclientPort={port}\nclientPortAddress={HOST}\ntickTime=2000\nadmin.enableServer=false\n"
    )
    (folder / "zoo.cfg").write_text(settings)
    command = [str(prefix / "lib" / "jvm" / "bin" / "java"), "-Xmx256m", "-XX:TieredStopAtLevel=1"]
    command += ["-cp", f"{server}/solr-webapp/webapp/WEB-INF/lib/*:{server}/lib/ext/*"]
    command += ["org.apache.zookeeper.server.ZooKeeperServerMain", "zoo.cfg"]
    return Launch("zookeeper", command, folder / "log", folder, lambda: b"version" in ask(port, b"srvr"))


def solr_node(folder, service, port, zookeeper_port):
    settings = service["environment"]
    launch = Solr(folder, port, zookeeper_port, settings["SOLR_HEAP"]).prepare(
        folder / "log",
        "-XX:TieredStopAtLevel=1",
        f"-DzkHost={HOST}:{zookeeper_port}",
        f"-DzkClientTimeout={settings['ZK_CLIENT_TIMEOUT']}",
    )
    command = [word for word in launch.command if word != "-DzkRun="]
    return replace(launch, name=folder.name, command=command, stop_seconds=0)


class SharedName(socketserver.ThreadingTCPServer):
    """Stands in for a Docker network alias: a connection goes to the first of `ports` that takes it."""

    daemon_threads = True

    def __init__(self, port, ports):
        super().__init__((HOST, port), None)
        self.ports = ports
        self.watch = lambda data: None
        """Sees what clients send, just after the server has."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, _):
        for port in self.ports:
            try:
                server = socket.create_connection((HOST, port))
            except OSError:
                continue
            with server, suppress(OSError):
                self._relay(client, server)
            return

    def _relay(self, client, server):
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(2**16)):
                return
            (server if source is client else client).sendall(data)
            if source is client:
                self.watch(data)


def nginx(folder, authority, port, api_port):
    """With the `location` block of the manual, as it is written there."""
    manual = (ROOT / "docs" / "guides" / "deploying.md").read_text()
    location = manual.partition("```nginx\n")[2].partition("```")[0].replace(":8080", f":{api_port}")
    (folder / "server.pem").write_bytes(b"".join(authority.issue()))
    spools = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {spools} server {{"
        f"listen 127.0.0.1:{port} ssl; ssl_certificate server.pem; ssl_certificate_key server.pem; {location} }} }}"
    )
    as_root = ["-g", "user root;"] if os.geteuid() == 0 else []  # or it looks for a group "nobody"
    program = provide("nginx") / "sbin" / "nginx"
    command = [str(program), "-e", "stderr", *as_root, "-c", str(folder / "nginx.conf")]
    return Launch(name="proxy", command=command, log=folder / "log", cwd=folder, ready=lambda: True)
