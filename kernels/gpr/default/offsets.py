"""The offset between lines walked in opposite directions, from how sharply the clearest objects focus.

The antenna's centre lies ahead of or behind the mark that the operator starts from, and the wheel has slack. So every
trace is off by one lag along its line, and a zigzag grid sees each object twice, two lags apart. (The other offset
between lines, in time zero, is taken from each line's direct wave.)
"""

from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.focusing import Focuser
from ichnos.kernels.gpr.default.lattice import ROWS_PER_PERIOD, Lattice
from ichnos.kernels.gpr.default.search import Foci, Search
from ichnos.kernels.gpr.default.smoothing import smooth
from ichnos.kernels.gpr.default.tiles import Tile
from ichnos.kernels.gpr.default.whitening import Sections


@dataclass(frozen=True)
class OffsetSettings:
    most_traces: int = 6  # 12 cm at 800 MHz, which is half the antenna's length
    parallel: float = 0.9  # the cosine of the angle within which lines count as one direction
    foci: int = 6  # the clearest; the rest are mostly clutter
    patch_cells: int = 5  # each way, so that the true place is in the patch when a ghost was found
    least_gain: float = 0.08  # in focused power: the best of a dozen trials gains about this much by chance
    far_gain: float = 0.25  # and the largest lag must gain this much more, since small ones are commoner


OFFSETS = OffsetSettings()


def line_shifts_m(
    found: Search, focusers: list[Focuser], sections: Sections, tile: Tile, lattice: Lattice
) -> np.ndarray:
    """How far to move each line along itself. A lag among lines that all run one way cannot be seen, and is left."""
    agreement = sections.headings @ sections.headings.T
    opposed = (agreement < -OFFSETS.parallel).any(axis=1)
    if not opposed.any() or not len(found.foci.row):
        return np.zeros(len(opposed))
    # Each direction is focused alone. A false lag could carry an object to where two lines cross, and sharpen it there.
    direction = (np.abs(agreement) > OFFSETS.parallel).argmax(axis=1)
    directions = [direction == first for first in np.unique(direction[opposed])]
    lags_m = lattice.trace_m * np.arange(-OFFSETS.most_traces, OFFSETS.most_traces + 1)
    geometries = [sections.geometry(lag_m * opposed)[lines] for lag_m in lags_m for lines in directions]
    cells_m = lattice.cell_m * np.arange(-OFFSETS.patch_cells, OFFSETS.patch_cells + 1)
    patch_m = np.stack(np.meshgrid(cells_m, cells_m), axis=-1).reshape(-1, 2)
    sharpness = np.zeros(len(lags_m))
    for speed, y, x, row in _lone_foci(found.foci, lattice):
        places_m = patch_m + np.array([tile.x_m[x], tile.y_m[y]])
        rows = slice(max(row - ROWS_PER_PERIOD, 0), row + ROWS_PER_PERIOD + 1)
        plans = np.array([focusers[speed].energy(geometry, places_m)[:, rows].mean(axis=1) for geometry in geometries])
        peaks = smooth(plans.reshape(len(lags_m), len(directions), len(cells_m), -1), 1.0, 1.0).max(axis=(2, 3))
        sharpness += (peaks.sum(axis=1) / found.typical[speed, row]) ** 2
    needed = (1 + OFFSETS.least_gain * (lags_m != 0) + OFFSETS.far_gain * (lags_m / lags_m[-1]) ** 2) ** 2
    return lags_m[(sharpness / needed).argmax()] * opposed


def _lone_foci(foci: Foci, lattice: Lattice) -> np.ndarray:
    """The clearest foci that have no clearer one nearby, which a false lag would carry into their patch."""
    reach_cells = OFFSETS.patch_cells + OFFSETS.most_traces * lattice.trace_m / lattice.cell_m
    near = np.hypot(foci.x - foci.x[:, None], foci.y - foci.y[:, None]) <= reach_cells
    return np.transpose(foci)[~np.tril(near, -1).any(axis=1)][: OFFSETS.foci]
