"""From the 3-D likelihood to places to dig: the hot spots of its top view (section III-E)."""

import math
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.conditioning import peak_offset
from ichnos.kernels.gpr.records import Spot


@dataclass(frozen=True)
class SpotSettings:
    apart_m: float = 0.25  # one hole would open two spots closer than a clutch's width
    clear_m: float = 0.45  # the paper's 1.5 ft, within which a WORM may belong to the earlier spot
    enough: int = 20
    most: int = 100


SPOTS = SpotSettings()


def ranked_spots(likelihood: np.ndarray, depth_m: np.ndarray, y_m: np.ndarray, x_m: np.ndarray) -> tuple[Spot, ...]:
    """The local maxima of each column's greatest likelihood, best first. A blank map gives its middle, scored 0.

    A smooth map has only two or three maxima, which are soon dug. After them come the warmest places well clear of
    every earlier spot, scored no higher than the last maximum.
    """
    heat = likelihood.max(axis=0)
    spots: list[Spot] = []

    def add(allowed: np.ndarray, apart_m: float, limit: int) -> None:
        rows, columns = np.nonzero(allowed)
        while len(rows) and len(spots) < limit:
            best = heat[rows, columns].argmax()
            row, column = rows[best], columns[best]
            x, y = _refined(x_m, heat[row], column), _refined(y_m, heat[:, column], row)
            if all(math.dist((x, y), spot[:2]) >= apart_m for spot in spots):
                below = likelihood[:, row, column]
                score = min(float(heat[row, column]), spots[-1].score if spots else math.inf)
                spots.append(Spot(x, y, _refined(depth_m, below, int(below.argmax())), score, math.nan))
                left = np.hypot(x_m[columns] - x_m[column], y_m[rows] - y_m[row]) >= apart_m
            else:
                left = np.arange(len(rows)) != best
            rows, columns = rows[left], columns[left]

    around = np.lib.stride_tricks.sliding_window_view(np.pad(heat, 1), (3, 3)).max(axis=(2, 3))
    add((heat == around) & (heat > 0), SPOTS.apart_m, SPOTS.most)
    if len(spots) < SPOTS.enough:
        clear = heat > 0
        for spot in spots:
            clear &= np.hypot(x_m - spot.x_m, y_m[:, None] - spot.y_m) >= SPOTS.clear_m
        add(clear, SPOTS.clear_m, SPOTS.enough)
    return tuple(spots) or (Spot(float(x_m.mean()), float(y_m.mean()), float(depth_m.mean()), 0.0, math.nan),)


def _refined(axis_m: np.ndarray, values: np.ndarray, peak: int) -> float:
    shift = peak_offset(*values[peak - 1 : peak + 2].tolist()) if 0 < peak < len(values) - 1 else 0.0
    return float(axis_m[peak] + shift * (axis_m[1] - axis_m[0]))
