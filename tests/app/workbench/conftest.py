import http.client
import json
import re
import shutil
import threading
import time
from typing import NamedTuple
from urllib.parse import quote

import pytest

import ichnos
from ichnos.workbench.server import Server

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def text(self):
        return self.content.decode()

    @property
    def json(self):
        return json.loads(self.content)


class Client:
    """Asks what a page's scripts ask, without a browser."""

    def __init__(self, port):
        self.port = port

    def ask(self, path, method="GET", body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def send(self, path, method, body, headers=None):
        if not hasattr(self, "page_key"):
            self.page_key = re.search('name="page-key" content="(.*?)"', self.ask("/").text)[1]
        ours = {"X-Ichnos-Page": self.page_key, "X-Ichnos-Name": quote("Hēmi"), "Content-Type": "application/json"}
        return self.ask(path, method, body, ours | (headers or {}))

    def post(self, path, **fields):
        return self.send(path, "POST", json.dumps(fields))

    def upload(self, files):
        sizes = [len(content) for content in files.values()]
        upload = self.post("/api/uploads", files=len(sizes), size=sum(sizes), largest=max(sizes)).json["upload"]
        for name, content in files.items():
            assert self.send(f"/api/uploads/{upload}?name={quote(name)}", "PUT", content).status == 200
        return upload

    def outcome(self, job):
        while not (outcome := self.ask(f"/api/jobs/{job}").json["outcome"]):
            time.sleep(0.05)
        return outcome

    def run(self, path, **fields):
        return self.outcome(self.post(path, **fields).json["job"])


@pytest.fixture
def connect():
    return Client


@pytest.fixture
def serve():
    """serve(archive) starts a workbench on a free loopback port. It has a ``url`` and a ``client``."""
    running = []

    def start(archive, **options):
        server = Server(archive, port=0, workers=1, **options)
        server.url = f"http://127.0.0.1:{server.port}"
        server.client = Client(server.port)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture(scope="package")
def identified_once(survey, tmp_path_factory):
    archive = tmp_path_factory.mktemp("identified") / "archive"
    ichnos.cards.ingest(archive, survey.scans, sheet=survey.sheet, workers=1)
    ichnos.cards.identify(archive, workers=1)
    return archive


@pytest.fixture
def identified(identified_once, archive):
    """An archive of the simulated survey, after one run."""
    return shutil.copytree(identified_once, archive)


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    playwright.expect.set_options(timeout=60_000)  # a first run compiles its loops
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser, serve):
    """open_page(url) gives a page. A script error or a breach of the content policy on it fails the test."""
    contexts, faults = [], []

    def start(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        return page

    yield start
    for context in contexts:
        context.close()
    assert not faults
