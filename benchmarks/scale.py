"""Whole commands on thousands of full-size cards: more workers, and more cards."""

import shutil
from collections import Counter
from pathlib import Path

import ichnos
from benchmarks.figures import Table
from benchmarks.inputs import Inputs, write_many_cards
from benchmarks.timing import Usage, command

_TURNS = (1, 2, 2, 1)  # A shared machine's speed drifts over minutes, and in this order a steady drift cancels.


def measure_workers(inputs: Inputs, folder: Path) -> Table:
    count = inputs.scaled(2000)
    sheet = write_many_cards(folder / "scans", inputs.scans, count)
    walls_s: dict[int, Counter[str]] = {1: Counter(), 2: Counter()}
    for workers in _TURNS:
        for name, usage in _ingest_and_identify(inputs, sheet, count, workers).items():
            walls_s[workers][name] += usage.wall_s / _TURNS.count(workers)
    one, two = walls_s.values()
    table = Table(f"One worker and two, on {count:,} distinct cards")
    for name, least in (("ingest", 1.8), ("identify", None)):
        table.add(f"`{name} --workers 1`, wall", one[name], "s")
        table.add(f"`{name} --workers 2`, wall", two[name], "s")
        table.add("... times as fast", one[name] / two[name], "x", least=least)
    table.add("Both commands, times as fast", one.total() / two.total(), "x", least=1.8)
    return table


def measure_growth(inputs: Inputs, folder: Path) -> Table:
    counts = inputs.scaled(1000), 10 * inputs.scaled(1000)
    few, many = (
        _ingest_and_identify(inputs, write_many_cards(folder / str(count), inputs.scans, count), count, workers=2)
        for count in counts
    )
    table = Table(f"From {counts[0]:,} to {counts[1]:,} distinct cards, on two workers")
    for name in ("ingest", "identify"):
        table.add(f"`{name}` of {counts[0]:,}, wall", few[name].wall_s, "s")
        table.add(f"`{name}` of {counts[1]:,}, wall", many[name].wall_s, "s")
        table.add("... times as long", many[name].wall_s / few[name].wall_s, "x", most=11)
        table.add("... CPU a card", 1000 * many[name].cpu_s / counts[1], "ms")
        table.add("... peak memory of client and scheduler", many[name].command_mb, "MB", most=1000)
        table.add("... peak memory of a worker", many[name].worker_mb, "MB", most=1000)
    return table


def _ingest_and_identify(inputs: Inputs, sheet: Path, count: int, workers: int) -> dict[str, Usage]:
    archive, out, where = sheet.parents[1] / "archive", sheet.parents[1] / "out", ["--workers", workers]
    library = inputs.libraries[0]
    usages = {
        "ingest": command("cards", "ingest", archive, sheet.parent, "--sheet", sheet, *where),
        "identify": command("cards", "identify", archive, "--library", library, "--out", out, *where),
    }
    assert ichnos.cards.list_cards(archive)["scan_id"].nunique() == count, "the cards were not all distinct"
    shutil.rmtree(archive)
    shutil.rmtree(out)
    return usages
