"""A web site on loopback whose pages a test writes."""

import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Website:
    def __init__(self, poll_s=0.02):
        self._poll_s = poll_s
        self.replies = {}
        self.hits = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.website = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.origin = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[self._poll_s], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def reply(self, path, body=b"", status=200, headers=()):
        body = body.encode() if isinstance(body, str) else body
        self.replies[path] = (status, {"Content-Type": "text/html", **dict(headers)}, body)

    def page(self, path, *links, head="", text="", headers=()):
        """A link is a path, or a whole <a> element."""
        anchors = (link if link.startswith("<") else f'<a href="{link}">link</a>' for link in links)
        html = f"<html><head><title>Page {path}</title>{head}</head><body><p>This is {path}. {text}</p>"
        self.reply(path, f"{html}{' '.join(anchors)}</body></html>", headers=headers)

    def redirect(self, path, to, status=301):
        self.reply(path, status=status, headers={"Location": to})

    def serve_folder(self, folder):
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            path = f"/{file.relative_to(folder).as_posix()}".removesuffix("index.html")
            kind = "text/html" if file.suffix == ".html" else "text/plain"
            self.reply(path, file.read_bytes(), headers={"Content-Type": kind})
            if path.endswith("/") and path != "/":
                self.redirect(path[:-1], self.origin + path)

    def take_hits(self):
        """The paths requested since the last call, without robots.txt."""
        hits, self.hits = self.hits, []
        return [path for path in hits if path != "/robots.txt"]

    def paths(self, urls):
        return {url.removeprefix(self.origin) for url in urls if url.startswith(f"{self.origin}/")}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        website = self.server.website
        website.hits.append(self.path)
        status, headers, body = website.replies.get(self.path, (404, {}, b"Not here"))
        if status == 200:
            headers = headers | {"ETag": f'"{sha256(repr((headers, body)).encode()).hexdigest()[:16]}"'}
            if self.headers["If-None-Match"] == headers["ETag"]:
                status, body = 304, b""
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
