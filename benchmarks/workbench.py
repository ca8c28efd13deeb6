"""How soon the workbench shows the next card or the new map, in a real browser, with a large archive behind it."""

import dataclasses
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

import ichnos
from benchmarks.figures import Table
from benchmarks.inputs import Inputs, write_many_cards
from ichnos.simulate.cards import CLEAN, Visitor, simulate_card

if TYPE_CHECKING:
    from playwright.sync_api import Page

_TINY = dataclasses.replace(CLEAN, size_mm=(40, 50))
_FULL_SIZE_CARDS = 120
_DECISIONS = 20
_DIGS = 10
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]

# From the key press until the frame with the next card has been drawn.
_TIME_A_DECISION = """() => new Promise((resolve) => {
  const desk = document.getElementById("desk"), before = desk.dataset.card, start = performance.now();
  new MutationObserver((_, observer) => {
    if (desk.dataset.card === before) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  }).observe(desk, { attributes: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", code: "Enter", bubbles: true }));
})"""

# From the click until the frame with the new map has been drawn.
_TIME_A_DIG = """() => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  }).observe(document.getElementById("map"), { childList: true });
  document.querySelector("#dig button[value=empty]").click();
})"""


def measure(inputs: Inputs, folder: Path) -> Table:
    count, archive = inputs.scaled(10_000), folder / "archive"
    _write_archive(archive, folder, inputs, count)
    table = Table(f"The workbench, with {count:,} cards and {len(ichnos.gpr.grids(archive))} grids")
    with _served(archive) as page:
        _time_reviewing(page, table)
        _time_digging(page, table)
    return table


def _write_archive(archive: Path, folder: Path, inputs: Inputs, count: int) -> None:
    """Mostly tiny cards. Each full-size one has an island to itself, so those that are tracked head the queue."""
    tiny = [folder / f"{seed}.jpg" for seed in range(16)]
    for seed, path in enumerate(tiny):
        simulate_card([Visitor("Mus musculus", most_prints=3)] * (seed < 4), seed, _TINY).save(path)
    large = write_many_cards(folder / "large", inputs.scans, full_size := min(_FULL_SIZE_CARDS, count // 2))
    pd.read_csv(large).assign(island=[f"Islet {number}" for number in range(full_size)]).to_csv(large, index=False)
    for sheet in (write_many_cards(folder / "tiny", tiny, count - full_size), large):
        ichnos.cards.ingest(archive, sheet.parent, sheet=sheet)
    ichnos.cards.identify(archive)
    ichnos.gpr.ingest(archive, inputs.lines, inputs.lines.with_name("digs.csv"))


@contextmanager
def _served(archive: Path) -> Iterator["Page"]:
    """A browser at the home page of ``ichnos serve``."""
    from playwright.sync_api import sync_playwright

    command = [sys.executable, "-m", "ichnos", "serve", str(archive), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            address = next(line.strip() for line in server.stdout or () if "?token=" in line)
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
            page = browser.new_page(base_url=address, viewport={"width": 1366, "height": 768})
            page.goto(address)
            yield page
        finally:
            server.terminate()


def _time_reviewing(page: "Page", table: Table) -> None:
    page.goto("/cards/review")
    page.wait_for_selector("#comparison figure + figure")
    for pace, look_s, most in (("after a look of 1 s", 1.0, 200), ("with no pause at all", 0.0, None)):
        waits_ms = []
        while len(waits_ms) < _DECISIONS and page.locator("#finished").is_hidden():
            time.sleep(look_s)
            waits_ms.append(page.evaluate(_TIME_A_DECISION))
        _add(table, f"The next card, {pace}", waits_ms, most)


def _time_digging(page: "Page", table: Table) -> None:
    page.goto("/radar/")
    page.wait_for_selector(".thumbnail .plan", timeout=300_000)
    waits_ms = []
    for link in [link.get_attribute("href") for link in page.locator("a.thumbnail").all()][:_DIGS]:
        page.goto(link)
        page.locator("#spots tbody tr button").first.click()
        time.sleep(1)
        waits_ms.append(page.evaluate(_TIME_A_DIG))
    _add(table, "The map after a dig", waits_ms, 1000)


def _add(table: Table, name: str, waits_ms: list[float], most: float | None) -> None:
    if waits_ms:
        table.add(f"{name}: median", statistics.median(waits_ms), "ms", most=most)
        table.add(f"... the slowest of {len(waits_ms)}", max(waits_ms), "ms", most=most)
