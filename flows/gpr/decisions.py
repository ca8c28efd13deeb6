"""What people decide about grids: recording digs, and correcting, withdrawing and restoring lines and digs."""

from collections.abc import Mapping, Sequence
from typing import Any

from ichnos.flows.gpr.admission import dig_id, line_id
from ichnos.flows.gpr.geometry import check_grid, check_hole, check_line, clash
from ichnos.flows.gpr.grids import Grid, GridName, ends_of, find_grid, list_grids
from ichnos.storage.archive import Archive, Rows
from ichnos.storage.errors import IchnosError, InputError
from ichnos.storage.gpr_tables import DIGS, LINES
from ichnos.storage.log import Row, now
from ichnos.storage.snapshot import Snapshot

FOUND = ("nest", "empty")


def record_dig(archive: Archive, name: GridName, x_m: float, y_m: float, found: str, by: str) -> Row:
    """Record a hole, on disk before this returns. A second record of one place corrects the first."""
    snapshot = archive.snapshot()
    row = _hole(snapshot, find_grid(list_grids(snapshot), name), x_m, y_m, found, by)
    archive.commit("gpr dig", {DIGS: [row]})
    return row


def correct_dig(archive: Archive, key: str, place_m: tuple[float, float] | None, found: str | None, by: str) -> Row:
    """A hole is named by its place, so moving one withdraws it and records another."""
    snapshot = archive.snapshot()
    if not (known := snapshot.rows(DIGS, [key])):
        raise IchnosError(f"There is no dig {key}. `ichnos gpr digs` lists them, with their ids.")
    (old,) = known
    grid = find_grid(list_grids(snapshot), GridName(old["grid_id"]))
    x_m, y_m = place_m or (old["x_m"], old["y_m"])
    new = _hole(snapshot, grid, x_m, y_m, found or old["found"], by)
    new["extra"] = old["extra"]
    moved = [{**old, "withdrawn": True, "by": by, "time": now()}] if new["dig_id"] != key else []
    archive.commit("correct a dig", {DIGS: [*moved, new]})
    return new


def correct_lines(archive: Archive, name: GridName, changes: Mapping[str, Any], *, reverse: bool = False) -> list[Row]:
    """Change columns of one line, named by its id, or of every line of a grid."""
    corrected: list[Row] = []

    def decide(snapshot: Snapshot) -> Rows:
        grids = list_grids(snapshot)
        lines = snapshot.rows(LINES, [name.grid]) or find_grid(grids, name).lines
        if len(lines) > 1 and "x0_m" in changes:
            raise IchnosError("Ends belong to one line. Name it by its id, which `ichnos gpr lines` lists.")
        corrected[:] = [(_reversed(line) if reverse else line) | dict(changes) for line in lines]
        _check_after(snapshot, corrected)
        return {LINES: corrected}

    archive.transact("correct lines", decide)
    return corrected


def set_withdrawn(archive: Archive, names: Sequence[GridName], withdrawn: bool, by: str) -> tuple[list[Row], list[Row]]:
    """Withdraw or restore lines and digs by their ids, or a grid by its name. Returns the rows that changed.

    Restoring a grid undoes its last withdrawal, so a line that was put aside before then stays out.
    """
    lines: list[Row] = []
    digs: list[Row] = []

    def decide(snapshot: Snapshot) -> Rows:
        keys = [name.grid for name in names]
        named_lines, named_digs = snapshot.rows(LINES, keys), snapshot.rows(DIGS, keys)
        ids = {row["line_id"] for row in named_lines} | {row["dig_id"] for row in named_digs}
        for name in names:
            if name.grid not in ids:
                named_lines += (
                    find_grid(list_grids(snapshot), name).lines if withdrawn else _last_withdrawn(snapshot, name)
                )
        state = {"withdrawn": withdrawn, "time": now()}
        lines[:] = {row["line_id"]: row | state for row in named_lines if row["withdrawn"] != withdrawn}.values()
        digs[:] = [row | state | {"by": by} for row in named_digs if row["withdrawn"] != withdrawn]
        if not withdrawn:
            _check_restored(snapshot, lines)
        return {LINES: lines, DIGS: digs}

    archive.transact("withdraw" if withdrawn else "restore", decide)
    return lines, digs


def rename_grid(archive: Archive, name: GridName, changes: Mapping[str, str]) -> list[Row]:
    """Give a grid another name, site or survey. Its lines and digs are withdrawn, and entered again under that."""
    lines: list[Row] = []

    def decide(snapshot: Snapshot) -> Rows:
        grids = list_grids(snapshot)
        grid = find_grid(grids, name)
        new = grid.name._replace(**{part: " ".join(text.split()) for part, text in changes.items()})
        if not new.grid:
            raise InputError("A grid needs a name.")
        if new.id == grid.id:  # only the spelling changes
            lines[:] = [line | new._asdict() for line in snapshot.rows(LINES, [grid.id], "grid_id")]
            return {LINES: lines}
        if any(not row["withdrawn"] for table in (LINES, DIGS) for row in snapshot.rows(table, [new.id], "grid_id")):
            raise IchnosError(f"The archive already has lines or digs of a grid {new}.")
        moved = [{**line, **new._asdict(), "grid_id": new.id} for line in grid.lines]
        lines[:] = [line | {"line_id": line_id(line)} for line in moved]
        holes = [hole | {"grid_id": new.id, "dig_id": dig_id(new.id, hole["x_m"], hole["y_m"])} for hole in grid.holes]
        gone = {"withdrawn": True, "time": now()}
        return {LINES: [line | gone for line in grid.lines] + lines, DIGS: [hole | gone for hole in grid.holes] + holes}

    archive.transact("rename a grid", decide)
    return lines


def _last_withdrawn(snapshot: Snapshot, name: GridName) -> list[Row]:
    lines = [line for line in find_grid(list_grids(snapshot, withdrawn=True), name).lines if line["withdrawn"]]
    last = max((line["time"] for line in lines), default="")
    return [line for line in lines if line["time"] == last]


def _hole(snapshot: Snapshot, grid: Grid, x_m: float, y_m: float, found: str, by: str) -> Row:
    if found not in FOUND:
        raise InputError(f"A dig finds 'nest' or 'empty', not {found!r}.")
    check_hole(x_m, y_m, grid.ends)
    key = dig_id(grid.id, x_m, y_m)
    known = next(iter(snapshot.rows(DIGS, [key])), {})
    place = {"dig_id": key, "grid_id": grid.id, "x_m": x_m, "y_m": y_m}
    return DIGS.row({**known, **place, "found": found, "by": by, "time": now(), "withdrawn": False})


def _reversed(line: Row) -> Row:
    return line | {"x0_m": line["x1_m"], "y0_m": line["y1_m"], "x1_m": line["x0_m"], "y1_m": line["y0_m"]}


def _counted(snapshot: Snapshot, grid_id: str) -> dict[str, Row]:
    return {row["line_id"]: row for row in snapshot.rows(LINES, [grid_id], "grid_id") if not row["withdrawn"]}


def _check_after(snapshot: Snapshot, changed: Sequence[Row]) -> None:
    for line in changed:
        try:
            check_line(ends_of(line))
        except InputError as error:
            raise InputError(f"{line['file']}: {error}.") from None
    for grid_id, grid in {line["grid_id"]: line["grid"] for line in changed}.items():
        after = _counted(snapshot, grid_id) | {line["line_id"]: line for line in changed if line["grid_id"] == grid_id}
        try:
            check_grid(list(after.values()))
        except InputError as error:
            raise InputError(f"Grid {grid}: {error}.") from None


def _check_restored(snapshot: Snapshot, lines: Sequence[Row]) -> None:
    """A line that was replaced must not come back beside its replacement."""
    _check_after(snapshot, lines)
    for line in lines:
        # Lines that one ingest brought share a batch, and may be repeat passes.
        rivals = [row for row in _counted(snapshot, line["grid_id"]).values() if row["batch"] != line["batch"]]
        if rival := next((row for row in rivals if clash(line, row)), None):
            raise IchnosError(
                f"{line['file']} ({line['line_id']}) has the name or the place of {rival['file']}, and only one of "
                f"them can count. Withdraw {rival['line_id']} first."
            )
