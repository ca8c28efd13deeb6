"""Whether every second line was walked the other way from the one stated.

Lines side by side see much the same ground. So the part of a line's echoes that changes sign when it is reversed agrees
with its neighbour's if both are laid out rightly, and opposes it if one is the wrong way round.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ichnos.kernels.gpr.conditioning import centre_period_ns, condition
from ichnos.kernels.gpr.records import Line


@dataclass(frozen=True)
class ZigzagSettings:
    cell_m: float = 0.15  # half a clutch, and about a period deep
    cells: tuple[int, int] = (8, 128)  # the fewest and most along a line
    pooled: int = 4  # traces and samples each way in a cell
    periods: int = 24  # below this there is mostly noise
    out_of_line: float = 0.1  # of a line's length: how far its ends may be from abreast of its neighbour's
    least_pairs: int = 5
    standard_errors: float = 3.0  # lines that share no echoes at all pass this one time in a hundred


ZIGZAG = ZigzagSettings()


def seems_zigzagged(lines: Sequence[Line]) -> bool:
    """``lines`` are one grid's, in the order walked."""
    pairs = [(k, way) for k, pair in enumerate(pairwise(lines)) if (way := _abreast(*pair))]
    if len(pairs) < ZIGZAG.least_pairs:
        return False
    length_m = np.median([math.dist(line.start_m, line.end_m) for line in lines])
    cells = int(np.clip(length_m / ZIGZAG.cell_m, *ZIGZAG.cells))
    period_ns = centre_period_ns(lines[: ZIGZAG.least_pairs])
    echoes = np.array([_echoes(line, period_ns, cells) for line in lines])
    echoes /= echoes.std(axis=1).mean(axis=0) + 1e-12  # so that deep echoes count as much as shallow ones
    odd = (echoes - echoes[:, ::-1]).reshape(len(lines), -1)
    odd /= np.linalg.norm(odd, axis=1, keepdims=True) + 1e-12
    agreements = np.array([way * odd[k] @ odd[k + 1] for k, way in pairs])
    return bool(agreements.mean() < -ZIGZAG.standard_errors * agreements.std(ddof=1) / math.sqrt(len(pairs)))


def _abreast(one: Line, other: Line) -> int:
    """1 if the two are said to run side by side the same way, -1 if opposite ways, and otherwise 0."""
    start, end, *others = (complex(*point) for point in (one.start_m, one.end_m, other.start_m, other.end_m))
    first, last = ((point - start) / (end - start) for point in others)
    for way, (near, far) in ((1, (first, last)), (-1, (last, first))):
        if abs(near.real) < ZIGZAG.out_of_line and abs(far - near - 1) < ZIGZAG.out_of_line:
            return way
    return 0


def _echoes(line: Line, period_ns: float, cells: int) -> np.ndarray:
    """The strength of echo in each cell, as (place, time)."""
    side = ZIGZAG.pooled
    chosen = np.linspace(0, len(line.samples) - 1, cells * side).round().astype(np.intp)
    bscan = condition(replace(line, samples=line.samples[chosen]), period_ns, period_ns / side, ZIGZAG.periods * side)
    return np.sqrt((bscan**2).reshape(cells, side, ZIGZAG.periods, side).mean(axis=(1, 3)))
