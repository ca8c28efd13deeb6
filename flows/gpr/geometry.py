"""What a grid's lines and holes may look like, and when two lines lie in one place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.flows.gpr.grids import Ends, corners, ends_of
from ichnos.kernels.gpr.default.tiles import TILES
from ichnos.storage.errors import InputError
from ichnos.storage.log import Row


@dataclass(frozen=True)
class GridLimits:
    """A 50 m square, crossed every 25 cm with a 512-sample trace every 2 cm, has 400 lines and 500 million samples."""

    side_m: float = TILES.longest_side_m  # a single transect may be this long
    area_m2: float = TILES.most_area_m2
    lines: int = 2000
    samples: int = 1_000_000_000
    shortest_line_m: float = 0.1  # less than an antenna's footprint
    farthest_m: float = 1e8  # leaves room for map coordinates
    same_place_m: float = 0.03  # tapes and pegs are no better, and no survey has lines this close
    hole_margin_m: float = 1  # a hole farther than this outside the lines has the wrong grid, or the wrong units


LIMITS = GridLimits()


def check_line(ends: Ends) -> None:
    if not all(abs(value) <= LIMITS.farthest_m for point in ends for value in point):
        raise InputError("its ends must be four numbers, measured from the grid's corner")
    if (length_m := math.dist(*ends)) < LIMITS.shortest_line_m:
        raise InputError(f"its ends are only {length_m:.2f} m apart; give where the line starts and where it stops")


def check_grid(lines: Sequence[Row]) -> None:
    low_m, high_m = corners([ends_of(line) for line in lines])
    width_m, height_m = high_m - low_m
    if max(width_m, height_m) > LIMITS.side_m or width_m * height_m > LIMITS.area_m2:
        raise InputError(
            f"it would span {width_m:,.1f} by {height_m:,.1f} m, and the limit is {LIMITS.area_m2:,.0f} m² with "
            f"{LIMITS.side_m:,.0f} m a side; check the lines' ends and their units, or split the grid"
        )
    if (
        len(lines) > LIMITS.lines
        or sum(line.get("traces", 0) * line.get("samples", 0) for line in lines) > LIMITS.samples
    ):
        raise InputError(f"it passes the limit of {LIMITS.lines:,} lines or {LIMITS.samples:,} samples; split the grid")


def check_hole(x_m: float, y_m: float, ends: Sequence[Ends]) -> None:
    low_m, high_m = corners(ends)
    if not np.all((low_m - LIMITS.hole_margin_m <= (x_m, y_m)) & (high_m + LIMITS.hole_margin_m >= (x_m, y_m))):
        raise InputError(
            f"x {x_m:g} m, y {y_m:g} m lies outside the grid, which spans x {low_m[0]:.2f} to {high_m[0]:.2f} m and "
            f"y {low_m[1]:.2f} to {high_m[1]:.2f} m; check the grid's name and the units"
        )


def same_place(line: Row, other: Row) -> bool:
    """Whether two lines cover the same ground, in either direction, on one channel."""
    ends, theirs = ends_of(line), ends_of(other)
    gaps_m = (max(map(math.dist, ends, walked)) for walked in (theirs, theirs[::-1]))
    return line["channel"] == other["channel"] and min(gaps_m) <= LIMITS.same_place_m


def clash(line: Row, stored: Row) -> bool:
    """Whether a different recording takes a stored line's file name or place, as another survey's would."""
    same_name = (line["file"].casefold(), line["channel"]) == (stored["file"].casefold(), stored["channel"])
    return line["bscan_id"] != stored["bscan_id"] and (same_name or same_place(line, stored))
