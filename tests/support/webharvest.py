"""Runs Web-Harvest configs in tests, against pages in memory or a folder served on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from crawler.extraction.records import Page
from crawler.webharvest import check_config, run_config

CASES = Path(__file__).parents[1] / "data" / "webharvest"
BASE = "http://127.0.0.1:1"
MODERN = 'xmlns="http://web-harvest.sourceforge.net/schema/2.1/core"'
_TYPES = {".html": "text/html", ".xml": "text/xml", ".json": "application/json"}


class Bench:
    """A config folder, a working folder, and pages by path: text, (content type, bytes) or an error to raise."""

    def __init__(self, folder):
        self.folder, self.workdir = folder / "configs", folder / "work"
        self.folder.mkdir()
        self.workdir.mkdir()
        self.pages, self.requests, self._count = {}, [], 0

    def get(self, request):
        self.requests.append(request)
        page = self.pages.get(urlsplit(request.url).path, "")
        if isinstance(page, BaseException):
            raise page
        kind, body = ("text/html; charset=utf-8", page.encode()) if isinstance(page, str) else page
        return Page(request.url, body, 200, (("Content-Type", kind), ("X-Page", "7")) if kind else ())

    def write(self, elements, root=""):
        self._count += 1
        path = self.folder / f"c{self._count}.xml"
        path.write_text(f"<config {root}>{elements}</config>", encoding="utf-8")
        return path

    def check(self, elements, root=""):
        return check_config(self.write(elements, root))

    def run(self, elements, root="", **variables):
        return run_config(self.write(elements, root), {"base": BASE, **variables}, self.workdir, self.get)

    def text(self, elements, root="", **variables):
        """What the elements yield."""
        outer = ('<def var="out">', "</def>") if root == MODERN else ('<var-def name="out">', "</var-def>")
        return self.run(elements.join(outer), root, **variables).variable("out")

    def items(self, elements, **variables):
        """What the elements yield, with empty items."""
        shown = "<template>[${item}]</template>"
        listed = self.text(f'<loop item="item"><list>{elements}</list><body>{shown}</body></loop>', **variables)
        return listed[1:-1].split("]\n[") if listed else []

    def expression(self, source, root="", **variables):
        return self.text(f"<template><![CDATA[${{{source}}}]]></template>", root, **variables)


@contextmanager
def serve(folder):
    """Yields the folder's URL and the list of its requests, robots.txt aside. POST is answered like GET."""
    log = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode("latin-1")
            extra = [f"{key}={value}" for key, value in sorted(self.headers.items()) if key.lower().startswith("x-")]
            if self.path != "/robots.txt":
                log.append(" ".join(filter(None, [self.command, self.path, sent, *extra])))
            path = folder / unquote(urlsplit(self.path).path).lstrip("/")
            found = path.is_file()
            data = path.read_bytes() if found else b"<html><body><h1>Not found</h1></body></html>"
            self.send_response(200 if found else 404)
            self.send_header(
                "Content-Type", _TYPES.get(path.suffix, "application/octet-stream") if found else "text/html"
            )
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", log
        finally:
            server.shutdown()


def files_in(folder, base=None):
    contents = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {name: data.replace(b"{base}", base.encode()) if base else data for name, data in contents.items()}
