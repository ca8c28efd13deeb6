"""From a grid's lines to its evidence: the foci, their features, and a coarse picture of the focused ground.

================  ==========================================================================
``foci``          (focus, 5): x_m, y_m, two-way time to its top in ns, own speed, prominence
``features``      (focus, feature), in the order of ``describe``
``picture``       (time, y, x): prominence, at whichever speed gives most
``time_ns``, ``y_m``, ``x_m``   the picture's axes
``ends_m``        (line, start or end, x or y)
``band_m``        the depth band
================  ==========================================================================
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.features import FEATURE_COUNT, describe
from ichnos.kernels.gpr.default.focusing import Focuser
from ichnos.kernels.gpr.default.lattice import SPEEDS_M_PER_NS, Lattice, choose_lattice
from ichnos.kernels.gpr.default.offsets import line_shifts_m
from ichnos.kernels.gpr.default.search import Search, search
from ichnos.kernels.gpr.default.tiles import Tile, check_size, cut_tiles
from ichnos.kernels.gpr.default.whitening import whiten
from ichnos.kernels.gpr.paper.survey import in_order
from ichnos.kernels.gpr.records import DepthBand, Evidence, Line


@dataclass(frozen=True)
class PictureSettings:
    most_cells: int = 250_000  # in plan: 10 cm cells on a 50 m grid
    most_times: int = 32


PICTURE = PictureSettings()


def extract(lines: Sequence[Line], band: DepthBand) -> Evidence:
    lines = in_order(lines)
    ends_m = np.array([(line.start_m, line.end_m) for line in lines], float)
    check_size(ends_m)
    lattice = choose_lattice(lines, band)
    evidence = _blank_picture(ends_m, lattice)
    foci, features = [np.empty((0, 5))], [np.empty((0, FEATURE_COUNT))]
    for tile in cut_tiles(lines, ends_m, lattice):
        sections = whiten(tile.lines, lattice)
        focusers = [Focuser(sections, lattice, speed) for speed in SPEEDS_M_PER_NS]
        geometry = sections.geometry(np.zeros(len(tile.lines)))
        found = search(focusers, geometry, tile, ends_m, lattice)
        if (shifts_m := line_shifts_m(found, focusers, sections, tile, lattice)).any():
            geometry = sections.geometry(shifts_m)
            found = search(focusers, geometry, tile, ends_m, lattice)
        _paint(evidence, found, tile)
        if len(found.foci.row):
            places, named = describe(found, sections, geometry, tile, lattice)
            foci.append(places)
            features.append(np.column_stack(list(named.values())))
    return evidence | {
        "foci": np.vstack(foci),
        "features": np.vstack(features).astype(np.float32),
        "ends_m": ends_m,
        "band_m": np.array(band, float),
    }


def _blank_picture(ends_m: np.ndarray, lattice: Lattice) -> Evidence:
    low_m, high_m = ends_m.min(axis=(0, 1)), ends_m.max(axis=(0, 1))
    cell_m = max(lattice.cell_m, math.sqrt(np.prod(high_m - low_m) / PICTURE.most_cells))
    # A single line still gets a strip that can be drawn.
    margin_m = np.maximum(3 * cell_m - (high_m - low_m) / 2, 0)
    x_m, y_m = (
        np.linspace(a, b, round((b - a) / cell_m) + 1) for a, b in zip(low_m - margin_m, high_m + margin_m, strict=True)
    )
    time_ns = lattice.row_ns * np.arange(0, lattice.rows, math.ceil(lattice.rows / PICTURE.most_times))
    return {
        "picture": np.zeros((len(time_ns), len(y_m), len(x_m)), np.uint8),
        "time_ns": time_ns,
        "y_m": y_m,
        "x_m": x_m,
    }


def _paint(evidence: Evidence, found: Search, tile: Tile) -> None:
    """Copy a tile's prominence into the picture, in quarters."""
    cells, nearest = [], []
    for axis_m, tile_m in ((evidence["y_m"], tile.y_m), (evidence["x_m"], tile.x_m)):
        cells.append(slice(*np.searchsorted(axis_m, tile_m[[1, -2]])))
        nearest.append(np.rint((axis_m[cells[-1]] - tile_m[0]) / (tile_m[1] - tile_m[0])).astype(np.intp))
    best = found.best[..., :: math.ceil(found.best.shape[2] / PICTURE.most_times)][np.ix_(*nearest)]
    part = evidence["picture"][:, cells[0], cells[1]]
    np.maximum(part, np.minimum(4 * best, 255).astype(np.uint8).transpose(2, 0, 1), out=part)
