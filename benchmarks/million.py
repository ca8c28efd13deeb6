"""A national archive: a million small cards' catalogue and blob tables, without their pixels."""

import dataclasses
from pathlib import Path

import ichnos
from benchmarks.figures import Table
from benchmarks.inputs import Inputs, tunnel_of, write_many_cards
from benchmarks.timing import command
from ichnos.flows.batching import batched
from ichnos.flows.cards.catalogue import scans_of
from ichnos.flows.cards.marks import load_marks, save_marks
from ichnos.simulate.cards import CLEAN, Visitor, simulate_card
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import CARDS
from ichnos.storage.digests import digest

_TINY = dataclasses.replace(CLEAN, size_mm=(50, 60))
_VISITORS = [[Visitor("Mus musculus", most_prints=2)], [Visitor("Rattus rattus", most_prints=2)], *[[]] * 14]
_CARDS_A_BATCH = 32
_ROWS_AN_ENTRY = 3200


def measure(inputs: Inputs, folder: Path) -> Table:
    count, archive, library = inputs.scaled(1_000_000), folder / "archive", inputs.libraries[0]
    write_catalogue(archive, folder / "originals", count)
    sheet = write_many_cards(folder / "new", inputs.scans, 100)
    identify = ("cards", "identify", archive, "--library", library, "--out", folder / "out")
    reanalysis = command(*identify, "--workers", 2)
    ingest = command("cards", "ingest", archive, sheet.parent, "--survey", "New")
    update = command(*identify)

    table = Table(f"An archive of {count:,} small cards")
    table.add("`identify` with a new library, on two workers, wall", reanalysis.wall_s, "s")
    table.add("... peak memory of client and scheduler", reanalysis.command_mb, "MB", most=1000)
    table.add("... peak memory of a worker", reanalysis.worker_mb, "MB", most=1000)
    table.add("... the report's size", (folder / "out" / "report.html").stat().st_size / 1e6, "MB")
    table.add("`ingest` of 100 more full-size cards, wall", ingest.wall_s, "s")
    table.add("... peak memory", ingest.command_mb, "MB", most=1000)
    table.add("`identify` after that, writing every table again, wall", update.wall_s, "s")
    table.add("... peak memory", update.command_mb, "MB", most=1000)
    return table


def write_catalogue(location: Path, folder: Path, count: int) -> None:
    """Ingest a few cards, and enter their rows and blobs again and again under new names, in batches as ingest does."""
    for seed, visitors in enumerate(_VISITORS):
        simulate_card(visitors, seed, _TINY).save(folder / f"{seed}.png")
    ichnos.cards.ingest(folder / "archive", sorted(folder.glob("*.png")))
    source, archive = Archive(folder / "archive").snapshot(), Archive(location, create=True)
    rows, scans = source.arrow(CARDS).to_pylist(), list(scans_of(source, source.frame(CARDS)))
    marks = load_marks(source.store, "default", scans)
    for numbers in batched(range(count), _ROWS_AN_ENTRY):
        entry, blobs = [], {}
        for number in numbers:
            original, name = number % len(rows), digest(number)
            where = {
                "scan_id": name,
                "batch": digest("batch", number // _CARDS_A_BATCH),
                "slot": number % _CARDS_A_BATCH,
            }
            names = {"card_id": f"c{name}", "file": f"{number // 4000}/card{number:07}.png", "source": name}
            entry.append(rows[original] | where | names | tunnel_of(number))
            blobs[scans[original]._replace(**where)] = marks[original]
        save_marks(archive.store, "default", blobs)
        archive.commit("cards ingest", {CARDS: entry})
    archive.compact()
