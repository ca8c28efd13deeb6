"""One line as the paper's Figure 2 draws it: the conditioned B-scan, its WORMs, and which of them are nest WORMs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ichnos.kernels.gpr.paper.method import PAPER_METHODS
from ichnos.kernels.gpr.paper.speed import choose_lattice
from ichnos.kernels.gpr.paper.survey import features_in_metres, in_order
from ichnos.kernels.gpr.paper.worms import extract_worms
from ichnos.kernels.gpr.records import DepthBand, Line, Parameters


class LineView(NamedTuple):
    bscan: np.ndarray  # float32 (trace, row)
    distance_m: np.ndarray  # of each trace, from the line's start
    time_ns: np.ndarray  # of each row, from time zero
    depth_m: np.ndarray
    worm: np.ndarray  # int32 (trace, row): 0, or k + 1 on WORM k
    is_nest: np.ndarray  # for each WORM


def line_view(
    lines: Sequence[Line], index: int, band: DepthBand, method: str = "rules", parameters: Parameters | None = None
) -> LineView:
    """Line ``index`` of a grid, with the very WORMs that the grid's map was made from."""
    line, lattice = lines[index], choose_lattice(in_order(lines), band)
    bscan = lattice.bscan(line)
    worms = extract_worms(bscan)
    worm, trace = worms.pixels()
    image = np.zeros(bscan.shape, np.int32)
    image[trace, worms.rows] = worm + 1
    is_nest = PAPER_METHODS[method].weights(features_in_metres(worms, lattice), band, parameters) > 0
    distance_m, rows = np.linspace(0, math.dist(line.start_m, line.end_m), len(bscan)), np.arange(bscan.shape[1])
    return LineView(bscan, distance_m, rows * lattice.interval_ns, rows * lattice.pixel_m, image, is_nest)
