"""Every command in a new process, and its Python function in a warm one, in the order of a season's work."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ichnos
from benchmarks.figures import Table, amount
from benchmarks.inputs import Inputs, write_grids, write_many_cards
from benchmarks.timing import call, command
from ichnos import cards, gpr
from ichnos.simulate import survey
from ichnos.simulate.cards import SMALL
from ichnos.simulate.insects import simulate_insect_card

Operation = tuple[str, list[object], Callable[[], object]]
"""A command's name, its arguments, and the same call from Python."""

_HEADINGS = ("Command", "On", "Command, wall", "Command, CPU", "Function, wall")


@dataclass(frozen=True)
class Season:
    """Sheets of cards to identify, of cards to learn from, and of radar lines with and without digs."""

    cards: Path
    known: Path
    insects: Path
    lines: Path
    dug_lines: Path


def measure_on_one(inputs: Inputs, folder: Path) -> Table:
    season = Season(
        write_many_cards(folder / "cards", inputs.scans, 1),
        _write_known(folder / "known", 7),
        _write_insects(folder / "insects", 1),
        write_grids(folder / "grid", 1),
        write_grids(folder / "dug", 3),
    )
    table = _time_a_season(season, folder, "Every command on one card or grid, or on the few that it needs")
    usage = min(command("--help") for _ in range(3))
    table.rows.insert(0, ("`--help`", "", amount(usage.wall_s, "s"), amount(usage.cpu_s, "s"), ""))
    return table


def measure_on_thousands(inputs: Inputs, folder: Path) -> Table:
    originals = sorted(survey.write_survey(folder / "originals", style=SMALL).scans.iterdir())
    season = Season(
        write_many_cards(folder / "cards", originals, inputs.scaled(2000)),
        _write_known(folder / "known", inputs.scaled(210, least=7)),
        _write_insects(folder / "insects", inputs.scaled(10, least=1)),
        write_grids(folder / "grids", inputs.scaled(112)),
        write_grids(folder / "dug", inputs.scaled(12)),
    )
    return _time_a_season(season, folder, "Every command on thousands of small cards or radar lines")


def _write_known(folder: Path, count: int) -> Path:
    known = survey.write_reference(folder / "originals", cards_each=min(count // 7, 6), style=SMALL)
    return write_many_cards(folder / "scans", sorted(known.scans.iterdir()), count, list(known.cards["species"]))


def _write_insects(folder: Path, count: int) -> Path:
    folder.mkdir()
    simulate_insect_card().save(folder / "original.jpg")
    return write_many_cards(folder / "scans", [folder / "original.jpg"], count)


def _time_a_season(season: Season, folder: Path, title: str) -> Table:
    """Commands and functions have archives of their own, so that neither finds the other's work done."""
    table = Table(title, _HEADINGS)
    sections = [
        (_cards, _count(season.cards, "card"), season.cards),
        (_learning, _count(season.known, "card"), season.known),
        (_insects, _count(season.insects, "card"), season.insects),
        (_radar, _count(season.lines, "line"), season.lines),
        (_radar_learning, _count(season.dug_lines, "line"), season.dug_lines),
    ]
    for operations, size, sheet in sections:
        twins = (operations(sheet, folder / side / operations.__name__) for side in ("commands", "functions"))
        for (name, words, _), (_, _, function) in zip(*twins, strict=True):
            times = *command(*name.split(), *words)[:2], call(function).wall_s
            table.rows.append((f"`{name}`", size, *(amount(seconds, "s") for seconds in times)))
    return table


def _count(sheet: Path, noun: str) -> str:
    rows = len(sheet.read_bytes().splitlines()) - 1
    return f"{rows:,} {noun}{'s' * (rows > 1)}"


def _ingest_cards(sheet: Path, archive: Path) -> Operation:
    return (
        "cards ingest",
        [archive, sheet.parent, "--sheet", sheet],
        partial(cards.ingest, archive, sheet.parent, sheet=sheet),
    )


def _with_out(name: str, function: Callable[..., object], archive: Path, suffix: str = "") -> Operation:
    out = archive.with_name(name.split()[-1] + suffix)
    return name, [archive, "--out", out], partial(function, archive, out)


def _cards(sheet: Path, folder: Path) -> Iterator[Operation]:
    archive, card = folder / "archive", "card000000.jpg"
    yield _ingest_cards(sheet, archive)
    yield _with_out("cards identify", cards.identify, archive)
    yield "cards list", [archive], partial(cards.list_cards, archive)
    yield _with_out("cards send-reviews", cards.send_reviews, archive)
    yield "cards review", [archive, card, "Rattus"], partial(cards.review, archive, card, "Rattus")
    yield "cards correct", [archive, card, "--island", "Motu"], partial(cards.correct, archive, card, island="Motu")
    yield "cards withdraw", [archive, card], partial(cards.withdraw, archive, card)
    yield "cards restore", [archive, card], partial(cards.restore, archive, card)
    cards.identify(archive)
    yield "cards diff", [archive], partial(cards.diff, archive)
    yield _with_out("cards export", cards.export, archive)
    yield "verify", [archive], partial(ichnos.verify, archive)
    yield "merge", [folder / "national", archive], partial(ichnos.merge, folder / "national", archive)
    yield "runs", [archive], partial(ichnos.runs, archive)
    yield "prune", [archive], partial(ichnos.prune, archive)


def _learning(sheet: Path, folder: Path) -> Iterator[Operation]:
    cards.ingest(archive := folder / "archive", sheet.parent, sheet=sheet, reference=True)
    yield _with_out("cards train", cards.train, archive, ".json")
    yield _with_out("cards evaluate", cards.evaluate, archive)
    yield _with_out("cards export-templates", cards.export_templates, archive, ".xml")
    xml, out = folder / "export-templates.xml", folder / "imported.json"
    yield "cards import-templates", [archive, xml, "--out", out], partial(cards.import_templates, archive, xml, out)


def _insects(sheet: Path, folder: Path) -> Iterator[Operation]:
    cards.ingest(folder / "archive", sheet.parent, sheet=sheet)
    yield _with_out("cards insects", cards.insects, folder / "archive")


def _radar(sheet: Path, folder: Path) -> Iterator[Operation]:
    archive, file = folder / "archive", min(sheet.parent.rglob("*.DZT"))
    yield "gpr info", [file], partial(gpr.info, file)
    yield "gpr ingest", [archive, "--lines", sheet], partial(gpr.ingest, archive, sheet)
    yield _with_out("gpr locate", gpr.locate, archive)
    yield _with_out("gpr export", gpr.export, archive)
    yield "gpr dig", [archive, "G01", 1, 1, "--found", "empty"], partial(gpr.dig, archive, "G01", 1, 1, "empty")
    yield "gpr grids", [archive], partial(gpr.grids, archive)


def _radar_learning(sheet: Path, folder: Path) -> Iterator[Operation]:
    gpr.ingest(archive := folder / "archive", sheet, sheet.with_name("digs.csv"))
    yield _with_out("gpr crossval", gpr.crossval, archive)
    yield _with_out("gpr train", gpr.train, archive, ".json")
