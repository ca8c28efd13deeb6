"""Decides what an ingest changes: which lines and digs are new, known, corrected or refused. It stores nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ichnos.flows.gpr.geometry import check_grid, check_hole, clash, same_place
from ichnos.flows.gpr.grids import Grid, GridName, find_grid, grids_of, matching, name_of
from ichnos.storage.digests import digest
from ichnos.storage.errors import IchnosError, InputError, Refusal
from ichnos.storage.gpr_tables import ENDS, GRID_FACTS
from ichnos.storage.log import Row, now


@dataclass
class Admission:
    """The rows to publish, and what became of each line and dig that was offered."""

    lines: list[Row] = field(default_factory=list)
    digs: list[Row] = field(default_factory=list)
    line_outcomes: list[tuple[Row, str]] = field(default_factory=list)
    dig_outcomes: list[tuple[Row, str]] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    turned_away: set[GridName] = field(default_factory=set)
    """The names, as offered, of grids that were refused whole. Their digs belong to no stored grid either."""


def dig_id(grid_id: str, x_m: float, y_m: float) -> str:
    return "d" + digest(grid_id, round(1000 * x_m), round(1000 * y_m))[:9]


def line_id(line: Row) -> str:
    return "l" + digest(line["grid_id"], line["bscan_id"], line["file"], line["channel"])[:9]


def as_asked(row: Row) -> GridName:
    """A sheet's empty site or survey matches any, so the name alone serves where it is unambiguous."""
    return GridName(row["grid"], row["site"] or None, row["survey"] or None)


def admit_lines(
    admission: Admission, offered: Iterable[Row], stored: Sequence[Row], digs: Sequence[Row], *, replace: bool
) -> None:
    dug = {dig["grid_id"] for dig in digs if not dig["withdrawn"]}
    live, every = grids_of(stored), {grid.id: grid for grid in grids_of(stored, withdrawn=True)}
    by_name = defaultdict(list)
    for line in offered:
        by_name[name_of(line).id].append(line)
    for lines in by_name.values():
        asked = as_asked(lines[0])
        try:
            name = name_of(lines[0])
            if name.id not in every and matching(live, asked):
                name = find_grid(live, asked).name
            changed = {row["line_id"]: row for row in admission.lines if row["grid_id"] == name.id}
            held = {row["line_id"]: row for row in every[name.id].lines} if name.id in every else {}
            name = every[name.id].name if name.id in every else name
            named = [{**line, **name._asdict(), "grid_id": name.id} for line in lines]
            _admit_grid(admission, named, list((held | changed).values()), name.id in dug, replace)
        except IchnosError as error:
            admission.refused.append(Refusal(f"grid {asked.grid}, {len(lines)} of its lines", str(error)))
            admission.turned_away.add(name_of(lines[0]))
    _note_copies(admission, stored)


def _admit_grid(admission: Admission, offered: list[Row], held: list[Row], is_dug: bool, replace: bool) -> None:
    grid, unmatched, seen = offered[0]["grid"], list(held), list[Row]()
    rows, outcomes, refused, notes, fresh = [], [], [], [], []
    for line in offered:
        if twin := _same_line(line, seen):
            if same_place(line, twin):
                notes.append(f"{line['file']} repeats {twin['file']} in grid {grid}, and counts once.")
            else:
                refused.append(Refusal(line["file"], f"grid {grid} lists it twice, in different places"))
        elif known := _same_line(line, unmatched):
            unmatched.remove(known)
            row, outcome = _revised(known, line)
            rows += [row] * (row != known)
            outcomes.append((row, outcome))
        else:
            fresh.append(line)
        seen.append(line)

    # One line that is known shows that this is the stored grid. Without one, a clash means another survey.
    is_stored_grid = any(outcome != "withdrawn" for _, outcome in outcomes)
    # A withdrawn grid's digs would come back under the new lines, so its own lines still stand guard.
    guards = [row for row in unmatched if not row["withdrawn"]]
    guards, time = guards or (unmatched if is_dug and not is_stored_grid else []), now()
    for line in fresh:
        rivals = [row for row in guards if clash(line, row)]
        if rivals and not replace:
            cause = f"differs from the stored {rivals[0]['file']}, which has its name or its place in grid {grid}"
            remedy = "For another beach or season give a site or a survey; for a line walked again, --replace"
            if not is_stored_grid:
                raise InputError(f"{line['file']} {cause}. {remedy}")
            refused.append(Refusal(line["file"], f"it {cause}. {remedy}"))
            continue
        row = {**line, "line_id": line_id(line), "listed": _listed(line), "time": "", "withdrawn": False}
        rows += [*({**rival, "withdrawn": True, "time": time} for rival in rivals), row]
        outcomes.append((row, "replaced" if rivals else "added"))

    after = {row["line_id"]: row for row in (*held, *rows)}
    if counted := [row for row in after.values() if not row["withdrawn"]]:
        check_grid(counted)
    if (before := sum(not row["withdrawn"] for row in held)) and len(counted) > before:
        notes.append(f"Grid {grid} was already in the archive, and has grown from {before} to {len(counted)} lines.")
    if fresh and len(antennas := sorted({row["antenna_mhz"] for row in counted} - {None})) > 1:
        listed = " and ".join(f"{mhz:g}" for mhz in antennas)
        notes.append(f"Grid {grid} mixes antennas of {listed} MHz. Each maps best as a grid of its own.")
    admission.lines += rows
    admission.line_outcomes += outcomes
    admission.refused += refused
    admission.notes += notes


def _same_line(line: Row, others: Sequence[Row]) -> Row | None:
    """The same recording under the same file name, or else in the same place."""
    copies = [other for other in others if other["bscan_id"] == line["bscan_id"]]
    named = [copy for copy in copies if PurePosixPath(copy["file"]).name == PurePosixPath(line["file"]).name]
    return next(iter(named or [copy for copy in copies if same_place(line, copy)]), None)


def _listed(line: Row) -> str:
    return digest([line[column] for column in (*ENDS, *GRID_FACTS, "extra")])


def _revised(known: Row, line: Row) -> tuple[Row, str]:
    row = known | ({"batch": line["batch"], "slot": line["slot"]} if known["batch"] in line["damaged"] else {})
    outcome = "repaired" if row != known else "already stored"
    if known["listed"] != _listed(line):
        # A sheet that lacks a column leaves what an earlier one said.
        given = {column: line[column] for column in (*ENDS, *GRID_FACTS, "extra") if line[column] not in (None, "")}
        outcome = "corrected" if row != row | given else outcome
        row |= {**given, "listed": _listed(line)}
    return row, "withdrawn" if known["withdrawn"] else outcome


def _note_copies(admission: Admission, stored: Sequence[Row]) -> None:
    first = {row["bscan_id"]: row for row in stored if not row["withdrawn"]}
    copies = defaultdict(list)
    for row, outcome in admission.line_outcomes:
        if outcome == "added" and (original := first.setdefault(row["bscan_id"], row)) is not row:
            copies[name_of(row), name_of(original)].append(row["file"])
    admission.notes += [
        f"In grid {name.short}, {files[0]}{f' (and {len(files) - 1} more)' if files[1:] else ''} has the same samples "
        f"as another line of grid {original.short}. If that is a slip, withdraw one."
        for (name, original), files in copies.items()
    ]


def admit_digs(
    admission: Admission, offered: Iterable[Row], lines: Sequence[Row], stored: Sequence[Row], by: str
) -> None:
    """``lines`` are the archive's after this ingest. A name means one of this ingest's grids before any other."""
    grids = grids_of(lines, stored)
    ingested_ids = {row["grid_id"] for row, _ in admission.line_outcomes}
    ingested = [grid for grid in grids if grid.id in ingested_ids]
    held, listed = {row["dig_id"]: row for row in stored}, dict[str, Row]()
    for dig in offered:
        asked = as_asked(dig)
        try:
            if any(
                asked.matches(name) or as_asked(name._asdict()).matches(name_of(dig)) for name in admission.turned_away
            ):
                raise InputError("its grid's lines were refused")
            grid = find_grid(matching(ingested, asked) or grids, asked)
            check_hole(dig["x_m"], dig["y_m"], grid.ends)
            key = dig_id(grid.id, dig["x_m"], dig["y_m"])
            if key in listed and listed[key]["listed"] != dig["found"]:
                raise InputError("an earlier row says that this hole held something else")
        except IchnosError as error:
            admission.refused.append(Refusal(f"the dig in row {dig['row']}, grid {dig['grid']}", str(error)))
            continue
        if key not in listed:
            listed[key] = _admit_dig(admission, grid, {**dig, "dig_id": key}, held.get(key), by)
    named = {row["grid_id"] for row in listed.values()}
    admission.notes += [
        f"Grid {grid.label} keeps the dig {hole['dig_id']} at x {hole['x_m']:.2f} m, y {hole['y_m']:.2f} m, which "
        "this sheet does not list. If it was a slip, withdraw it."
        for grid in grids
        if grid.id in named
        for hole in grid.holes
        if hole["listed"] and hole["dig_id"] not in listed
    ]


def _admit_dig(admission: Admission, grid: Grid, dig: Row, known: Row | None, by: str) -> Row:
    said = {"found": dig["found"], "listed": dig["found"], "extra": dig["extra"], "by": by, "time": now()}
    if known is None:
        place = {"dig_id": dig["dig_id"], "grid_id": grid.id, "x_m": dig["x_m"], "y_m": dig["y_m"]}
        row, outcome = {**place, **said, "withdrawn": False}, "added"
    elif known["listed"] == dig["found"]:
        row, outcome = known, "already stored"
    else:
        row, outcome = known | said, "already stored" if known["found"] == dig["found"] else "corrected"
    admission.digs += [row] * (row is not known)
    admission.dig_outcomes.append(({**row, **grid.columns}, "withdrawn" if row["withdrawn"] else outcome))
    return row
