"""What the tests of operations run beside the product: receivers of alerts, the dashboard alone, a browser."""

import email
import email.policy
import html
import json
import os
import re
import shutil
import socket
import socketserver
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
import uvicorn
from fastapi import FastAPI

from crawler.ops import alerts
from crawler.ops.dashboard.app import create_app
from crawler.ops.health.definitions import read_files
from crawler.ops.health.report import look
from crawler.storage.migrations import open_database


def report(project):
    """The regions of `freshness --json`, by code, each with its sites by name. In this process, which is quicker."""
    with open_database(project.home.db_url) as db:
        regions = look(db, read_files(project.home)).as_json()["regions"]
    return {
        region["region"]: region | {"sites": {site["site"]: site for site in region["sites"]}} for region in regions
    }


def findings_of(project, site, region="hk"):
    """Each message by its kind."""
    with open_database(project.home.db_url) as db:
        (its,) = (one for one in look(db, read_files(project.home)).regions if one.code == region)
    return {found.kind: found.message for one in its.sites if one.name == site for found in one.findings}


def send_alerts(project):
    with open_database(project.home.db_url) as db:
        return alerts.check(project.home, db)


@contextmanager
def _serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server.status
        if status == 200:
            self.server.received.append(body)
        time.sleep(self.server.latency)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


def webhook():
    """Has `url` and `received`. Set `status` or `latency` to make it fail."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Webhook)
    server.received, server.status, server.latency = [], 200, 0
    server.url = f"http://127.0.0.1:{server.server_port}/hooks/s3cret"
    return _serving(server)


class _Mailbox(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(data, policy=email.policy.default)
                self.server.received.append((mail["Subject"], mail.get_body().get_content()))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


def mailbox():
    """An SMTP server. `received` holds (subject, body)."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Mailbox)
    server.received = []
    return _serving(server)


def smtp_notifier():
    """The settings for Airflow's own mail notifier, over the connection `mail`."""
    arguments = {"smtp_conn_id": "mail", "to": "ops@example.org", "from_email": "crawl@example.org"}
    arguments |= {"subject": "{{ alert.region }} {{ alert.state }}", "html_content": "{{ alert.escaped_text }}"}
    return {
        "FRESHCRAWL_ALERT_NOTIFIER": "airflow.providers.smtp.notifications.smtp.SmtpNotifier",
        "FRESHCRAWL_ALERT_NOTIFIER_ARGS": json.dumps(arguments),
    }


def smtp_connection(server):
    host, port = server.server_address
    return {"conn_type": "smtp", "host": host, "port": port, "extra": '{"disable_ssl": true, "disable_tls": true}'}


class Dashboard:
    def __init__(self, url):
        self.url = url

    def get(self, path="", status=200, **params):
        response = requests.get(self.url + path, params=params, cookies={"user": "yes"}, timeout=60)
        assert response.status_code == status, response.text
        return response

    def text(self, path="", status=200, **params):
        """What a reader sees."""
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.get(path, status, **params).text)).split())


@contextmanager
def dashboard(home):
    """Mounted as Airflow mounts it, with the cookie `user` for a login."""

    async def login(request):
        return "user" in request.cookies

    outer = FastAPI()
    outer.mount("/freshcrawl", create_app(home, login))
    server = uvicorn.Server(uvicorn.Config(outer, log_config=None, loop="asyncio", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield Dashboard(f"http://127.0.0.1:{listener.getsockname()[1]}/freshcrawl/")
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def browser_page(**options):
    """A laptop's window in headless Chromium."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=program, args=[no_names])
        page = browser.new_context(viewport={"width": 1280, "height": 720}, **options).new_page()
        page.set_default_timeout(90_000)
        yield page
        browser.close()
