"""The offset between lines walked in opposite directions, from how sharply the clearest objects focus.

The antenna's centre lies ahead of or behind the mark that the operator starts from, and the wheel has slack. So every
trace is off by one lag along its line, and a zigzag grid sees each object twice, two lags apart. (The other offset
between lines, in time zero, is taken from each line's direct wave.)
"""

from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.focusing import Focuser
from ichnos.kernels.gpr.default.lattice import ROWS_PER_PERIOD, Lattice
from ichnos.kernels.gpr.default.search import Search
from ichnos.kernels.gpr.default.smoothing import smooth
from ichnos.kernels.gpr.default.tiles import Tile
from ichnos.kernels.gpr.default.whitening import Sections


@dataclass(frozen=True)
class OffsetSettings:
    most_traces: int = 6  # 12 cm at 800 MHz, which is half the antenna's length
    foci: int = 6
    patch_cells: int = 5  # each way, so that the true place is in the patch when a ghost was found
    least_gain: float = 1.12  # the best of a dozen trials gains about a tenth by chance


OFFSETS = OffsetSettings()


def line_shifts_m(
    found: Search, focusers: list[Focuser], sections: Sections, tile: Tile, lattice: Lattice
) -> np.ndarray:
    """How far to move each line along itself. A lag among lines that all run one way cannot be seen, and is left."""
    agreement = sections.headings @ sections.headings.T
    opposed = (agreement < -0.9).any(axis=1).astype(float)
    if not opposed.any() or not len(found.foci.row):
        return 0 * opposed
    lags_m = lattice.trace_m * np.arange(-OFFSETS.most_traces, OFFSETS.most_traces + 1)
    geometries = [sections.geometry(lag_m * opposed) for lag_m in lags_m]
    cells_m = lattice.cell_m * np.arange(-OFFSETS.patch_cells, OFFSETS.patch_cells + 1)
    patch_m = np.stack(np.meshgrid(cells_m, cells_m), axis=-1).reshape(-1, 2)
    sharpness = np.zeros(len(lags_m))
    for speed, y, x, row in np.transpose(found.foci)[: OFFSETS.foci]:
        places_m, rows = (
            patch_m + np.array([tile.x_m[x], tile.y_m[y]]),
            slice(max(row - ROWS_PER_PERIOD, 0), row + ROWS_PER_PERIOD + 1),
        )
        plans = np.array([focusers[speed].energy(geometry, places_m)[:, rows].mean(axis=1) for geometry in geometries])
        peaks = smooth(plans.reshape(len(lags_m), len(cells_m), -1), 1.0, 1.0).max(axis=(1, 2))
        sharpness += (peaks / found.typical[speed, row]) ** 2
    gained = sharpness.max() > OFFSETS.least_gain**2 * sharpness[OFFSETS.most_traces]
    return lags_m[sharpness.argmax()] * opposed * gained
