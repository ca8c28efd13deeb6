"""What passes between the stages of locating a nest.

x and y are metres from the grid's origin, with y to the left of x. Depth is metres down from the surface.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

Evidence = dict[str, np.ndarray]
"""A grid's lines reduced to numeric arrays. It depends on no dig and no model, so it is stored and shared."""

Parameters = dict[str, Any]
"""What a method has learned, as plain JSON data."""


@dataclass(frozen=True)
class Line:
    """A B-scan and where it was walked. Traces are evenly spaced, the first at the start and the last at the end."""

    samples: np.ndarray  # float32 (trace, sample), about zero, with counters and marks masked
    interval_ns: float
    start_m: tuple[float, float]
    end_m: tuple[float, float]
    antenna_mhz: float | None


class DepthBand(NamedTuple):
    min_m: float
    max_m: float


class Dig(NamedTuple):
    x_m: float
    y_m: float
    nest: bool


class Example(NamedTuple):
    """A grid to learn from. It has at least one dig: a grid that nobody dug is unlabelled."""

    evidence: Evidence
    digs: tuple[Dig, ...]


class Spot(NamedTuple):
    """A place to dig. ``probability`` is NaN from a method that gives none."""

    x_m: float
    y_m: float
    depth_m: float
    score: float
    probability: float


@dataclass(frozen=True)
class NestMap:
    """The 3-D likelihood grid, and its spots, best first. There is always at least one."""

    likelihood: np.ndarray  # float32 (depth, y, x)
    depth_m: np.ndarray
    y_m: np.ndarray
    x_m: np.ndarray
    spots: tuple[Spot, ...]
    speed_m_per_ns: float
