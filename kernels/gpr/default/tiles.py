"""Cut a large grid into overlapping tiles, so that memory is bounded and each patch of ground is judged by itself."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.default.lattice import Lattice
from ichnos.kernels.gpr.default.whitening import APERTURE_TRACES
from ichnos.kernels.gpr.records import Line


@dataclass(frozen=True)
class TileSettings:
    side_cells: int = 160  # 5.5 m at 800 MHz
    margin_cells: int = 5  # imaged beyond a tile's own ground, so that an object at its edge is seen whole
    longest_side_m: float = 1000.0
    most_area_m2: float = 10_000.0  # four times a 50 m grid


TILES = TileSettings()


@dataclass(frozen=True)
class Tile:
    """The ground from ``low_m`` to ``high_m`` (x, y), its cells' centres, and the parts of the lines that see it."""

    low_m: np.ndarray
    high_m: np.ndarray
    x_m: np.ndarray
    y_m: np.ndarray
    lines: list[Line]

    @property
    def places_m(self) -> np.ndarray:
        return np.stack(np.meshgrid(self.x_m, self.y_m), axis=-1).reshape(-1, 2)


def check_size(ends_m: np.ndarray) -> None:
    width_m, height_m = np.ptp(ends_m.reshape(-1, 2), axis=0)
    if not (max(width_m, height_m) <= TILES.longest_side_m and width_m * height_m <= TILES.most_area_m2):
        raise CannotFitError(
            f"the lines span {width_m:.0f} by {height_m:.0f} m, past the limit of {TILES.most_area_m2:.0f} m² and "
            f"{TILES.longest_side_m:.0f} m a side; check their ends and units, or split the grid"
        )


def cut_tiles(lines: Sequence[Line], ends_m: np.ndarray, lattice: Lattice) -> Iterator[Tile]:
    cell_m, reach_m = lattice.cell_m, APERTURE_TRACES * lattice.trace_m
    spans = [
        itertools.pairwise(np.linspace(low, high, max(math.ceil((high - low) / cell_m / TILES.side_cells), 1) + 1))
        for low, high in zip(ends_m.min(axis=(0, 1)), ends_m.max(axis=(0, 1)), strict=True)
    ]
    for span in itertools.product(*spans):
        low_m, high_m = np.transpose(span)
        near = ((ends_m.max(axis=1) >= low_m - reach_m) & (ends_m.min(axis=1) <= high_m + reach_m)).all(axis=1)
        parts = (_part(line, low_m - reach_m, high_m + reach_m) for line in itertools.compress(lines, near))
        if inside := [part for part in parts if part]:
            halves = np.ceil((high_m - low_m) / 2 / cell_m) + TILES.margin_cells
            x_m, y_m = ((low_m[k] + high_m[k]) / 2 + cell_m * np.arange(-halves[k], halves[k] + 1) for k in (0, 1))
            yield Tile(low_m, high_m, x_m, y_m, inside)


def _part(line: Line, low_m: np.ndarray, high_m: np.ndarray) -> Line | None:
    places_m = np.linspace(line.start_m, line.end_m, len(line.samples))
    inside = np.flatnonzero(((places_m >= low_m) & (places_m <= high_m)).all(axis=1))
    if len(inside) < 2:
        return None
    (x0, y0), (x1, y1) = places_m[inside[[0, -1]]].tolist()
    return replace(line, samples=line.samples[inside[0] : inside[-1] + 1], start_m=(x0, y0), end_m=(x1, y1))


def outside_m(places_m: np.ndarray, ends_m: np.ndarray) -> np.ndarray:
    """How far each place lies outside the outline (convex hull) of the lines; negative inside."""
    along = np.diff(ends_m, axis=1)[:, 0]
    angles = np.unique(np.round(np.arctan2(along[:, 1], along[:, 0]) % (np.pi / 2), 3))[:16]
    angles = np.concatenate([np.add.outer(angles, np.arange(4) * np.pi / 2).ravel(), np.arange(16) * np.pi / 8])
    normals = np.array([np.cos(angles), np.sin(angles)])
    return (places_m @ normals - (ends_m.reshape(-1, 2) @ normals).max(axis=0)).max(axis=1)
