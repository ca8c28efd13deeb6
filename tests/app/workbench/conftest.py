import shutil
import threading

import pytest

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


@pytest.fixture
def serve():
    """serve(archive) starts a workbench on a free loopback port. Its ``url`` has no final slash."""
    running = []

    def start(archive, **options):
        server = Server(archive, port=0, workers=1, **options)
        server.url = f"http://127.0.0.1:{server.port}"
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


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
