"""Servers that browsers read, though they break a rule or are out of date."""

import socketserver
import ssl
import threading
import time
from contextlib import contextmanager

import pytest

from crawler.config.regions import site_from_mapping
from crawler.fetching import fetcher
from tests.support.certificates import Authority
from tests.support.web import fetch, fetch_all

OK = b"HTTP/1.1 200 OK\r\n"
BODY = b"a\r\n\r\nb"
READABLE = {
    "twice": OK + b"Content-Length: 6\r\nX-Kept: 1\r\ncontent-length: 6\r\n\r\n" + BODY,
    "listed": OK + b"Content-Length: 6, 6\r\nX-Kept: 1\r\n\r\n" + BODY,
    "spaces": OK + b"Cache Control: no\r\n more\r\nX-Kept : 1\r\nContent-Length : 6\r\n\r\n" + BODY,
    "junk": OK + b"Warning from PHP\r\n: x\r\nX-Kept: 1\r\nX-Long: a\r\n b\r\nContent-Length: 6\r\n\r\n" + BODY,
    "bare": b"HTTP/1.1 200 OK\nX-Kept: 1\nServer: a\nServer: b\nContent-Length: 6\n\n" + BODY,
    "chunked": OK + b"X-Kept: 1\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n6\r\n%s\r\n0\r\n\r\n" % BODY,
    "hints": b"HTTP/1.1 103 Early Hints\r\nA b: c\r\n\r\n"
    + OK
    + b"A b: c\r\nX-Kept: 1\r\nContent-Length: 6\r\n\r\n"
    + BODY,
}
REPLIES = READABLE | {
    "robots.txt": b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n",
    "unequal": OK + b"Content-Length: 6\r\nContent-Length: 1\r\n\r\n" + BODY,
}


@pytest.fixture(autouse=True)
def _no_retries(monkeypatch):
    monkeypatch.setattr(fetcher, "RETRY_WAITS_S", ())


@contextmanager
def raw_server(piece):
    class Answer(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            for line in self.rfile:
                reply = REPLIES[line.split()[1][1:].decode()] if line.startswith(b"GET ") else b""
                for start in range(0, len(reply), piece):
                    self.wfile.write(reply[start : start + piece])
                    time.sleep(0.001)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Answer) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


@pytest.mark.parametrize("piece", [3, 1000])
def test_an_untidy_head_is_read_unless_its_lengths_disagree(piece):
    with raw_server(piece) as origin:
        site = site_from_mapping("board", {"start": origin, "delay": 0, "connections": 1})
        *pages, unequal = fetch_all(site, [f"{origin}/{name}" for name in (*READABLE, "unequal")])
    assert [(page.body, page.header("X-Kept")) for page in pages] == [(BODY, "1")] * len(READABLE)
    assert "not a valid HTTP response" in str(unequal)


def test_old_suites_are_offered_and_the_certificate_is_still_verified(make_web, tmp_path, monkeypatch):
    authority = Authority(tmp_path)

    def answer(suite):
        context = authority.server_context(with_rsa=True)
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(suite)
        web = make_web(tls=context)
        return fetch(web.site(), f"{web.origin}/job")

    assert "is not trusted" in str(answer("AES128-GCM-SHA256"))
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    assert answer("AES128-GCM-SHA256").body == answer("ECDHE-RSA-AES128-SHA").body == b"ok"
    refusal = str(answer("NULL-SHA256:@SECLEVEL=0"))
    assert "127.0.0.1" in refusal and "no secure connection" in refusal and "SSLContext" not in refusal
