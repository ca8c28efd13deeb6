"""Grids as the catalogue knows them: their lines, their digs, and finding one by name."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ichnos.kernels.gpr.depths import depth_band
from ichnos.kernels.gpr.records import DepthBand, Dig
from ichnos.storage.digests import digest
from ichnos.storage.errors import IchnosError
from ichnos.storage.gpr_tables import DIGS, ENDS, LINES
from ichnos.storage.log import Row
from ichnos.storage.ordering import in_counting_order
from ichnos.storage.sheets import name_key
from ichnos.storage.snapshot import Snapshot

Point = tuple[float, float]
Ends = tuple[Point, Point]


class GridName(NamedTuple):
    """What a grid is called. In a search, a site or survey of None matches any."""

    grid: str
    site: str | None = None
    survey: str | None = None

    @property
    def id(self) -> str:
        return "g" + digest([name_key(part or "") for part in self])[:11]

    @property
    def short(self) -> str:
        """The name, with the site and survey only if there are any."""
        return str(self) if self.site or self.survey else self.grid

    def matches(self, other: "GridName") -> bool:
        pairs = zip(self, other, strict=True)
        return all(mine is None or name_key(mine) == name_key(theirs or "") for mine, theirs in pairs)

    def __str__(self) -> str:
        return f"{self.grid} ({', '.join(filter(None, self[1:])) or 'no site or survey'})"


@dataclass(frozen=True)
class Grid:
    """``label`` is the name alone, or with the site and survey where other grids share the name."""

    id: str
    name: GridName
    label: str
    lines: tuple[Row, ...]
    holes: tuple[Row, ...]

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest of all that the kernels are told about its lines."""
        facts = ("bscan_id", "format", "window_ns", "antenna_mhz", *ENDS)
        return digest([[line[fact] for fact in facts] for line in self.lines])

    @property
    def title(self) -> str:
        return max(self.name.short, self.label, key=len)

    @property
    def ends(self) -> list[Ends]:
        return [ends_of(line) for line in self.lines]

    @property
    def digs(self) -> tuple[Dig, ...]:
        return tuple(Dig(hole["x_m"], hole["y_m"], hole["found"] == "nest") for hole in self.holes)

    @property
    def tally(self) -> dict[str, int]:
        nests = sum(dig.nest for dig in self.digs)
        return {"nests_found": nests, "empty_holes": len(self.holes) - nests}

    @property
    def has_nest(self) -> bool:
        return any(dig.nest for dig in self.digs)

    @property
    def species(self) -> list[str]:
        return sorted({line["species"] for line in self.lines} - {""})

    @property
    def band(self) -> DepthBand:
        bands = [depth_band(species) for species in self.species] or [depth_band(None)]
        return DepthBand(min(band.min_m for band in bands), max(band.max_m for band in bands))

    @property
    def columns(self) -> dict[str, str | None]:
        """What names the grid in a table of results."""
        return self.name._asdict()


def name_of(line: Row) -> GridName:
    return GridName(line["grid"], line["site"], line["survey"])


def ends_of(line: Row) -> Ends:
    return (line["x0_m"], line["y0_m"]), (line["x1_m"], line["y1_m"])


def corners(ends: Sequence[Ends]) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest (x, y) of some lines."""
    return np.min(ends, axis=(0, 1)), np.max(ends, axis=(0, 1))


def list_grids(snapshot: Snapshot, *, withdrawn: bool = False) -> list[Grid]:
    return grids_of(snapshot.arrow(LINES).to_pylist(), snapshot.arrow(DIGS).to_pylist(), withdrawn=withdrawn)


def grids_of(lines: Iterable[Row], digs: Iterable[Row] = (), *, withdrawn: bool = False) -> list[Grid]:
    """Grids in the order of their names. Their lines and digs are sorted too, so no result depends on ingest order."""
    lines_in, holes_in = _by_grid(lines, withdrawn), _by_grid(digs, withdrawn)
    names = {grid_id: name_of(rows[0]) for grid_id, rows in lines_in.items()}
    namesakes = Counter(name_key(name.grid) for name in names.values())
    grids = [
        Grid(
            grid_id,
            name,
            name.grid if namesakes[name_key(name.grid)] == 1 else str(name),
            tuple(sorted(lines_in[grid_id], key=lambda line: (ends_of(line), line["bscan_id"]))),
            tuple(sorted(holes_in[grid_id], key=lambda hole: (hole["x_m"], hole["y_m"]))),
        )
        for grid_id, name in names.items()
    ]
    return sorted(grids, key=lambda grid: [in_counting_order(part or "") for part in (*grid.name[1:], grid.name.grid)])


def matching(grids: Iterable[Grid], wanted: GridName) -> list[Grid]:
    """The grids that answer to a name, a label or an id."""
    return [
        grid
        for grid in grids
        if wanted.matches(grid.name)
        or (wanted.grid in (grid.id, str(grid.name)) and wanted._replace(grid=grid.name.grid).matches(grid.name))
    ]


def find_grid(grids: Sequence[Grid], wanted: GridName) -> Grid:
    found = matching(grids, wanted)
    found = [grid for grid in found if not all(line["withdrawn"] for line in grid.lines)] or found
    if len(found) > 1:
        raise IchnosError(
            f"{len(found)} grids are called {wanted.grid}: {_some_labels(found)}. "
            "Give its site or survey too, or name it as it is written here."
        )
    if not found:
        raise IchnosError(
            f"There is no grid {wanted.short}. The archive has {_some_labels(grids) or 'no radar lines'}."
        )
    return found[0]


@dataclass(frozen=True)
class Selection:
    """Some of an archive's grids. What is left out selects all."""

    names: Sequence[str] = ()
    site: str | None = None
    survey: str | None = None

    @classmethod
    def named(cls, names: str | Sequence[str], site: str | None, survey: str | None) -> "Selection":
        return cls((names,) if isinstance(names, str) else tuple(names), site, survey)

    def of(self, grids: Sequence[Grid]) -> list[Grid]:
        if not grids:
            raise IchnosError("The archive has no radar lines. Add some with `ichnos gpr ingest`.")
        if self.names:
            wanted = {find_grid(grids, GridName(name, self.site, self.survey)).id for name in self.names}
            return [grid for grid in grids if grid.id in wanted]
        if chosen := [grid for grid in grids if GridName(grid.name.grid, self.site, self.survey).matches(grid.name)]:
            return chosen
        raise IchnosError("No grid has that site and survey. `ichnos gpr grids` lists them all.")


def _by_grid(rows: Iterable[Row], withdrawn: bool) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        if withdrawn or not row["withdrawn"]:
            grouped[row["grid_id"]].append(row)
    return grouped


def _some_labels(grids: Sequence[Grid], most: int = 8) -> str:
    more = [f"{len(grids) - most} more"] if len(grids) > most else []
    return "; ".join([grid.label for grid in grids[:most]] + more)
