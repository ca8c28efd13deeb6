"""From the 3-D likelihood to places to dig: the hot spots of its top view (section III-E)."""

import math
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.conditioning import peak_offset
from ichnos.kernels.gpr.records import Spot


@dataclass(frozen=True)
class SpotSettings:
    apart_m: float = 0.25  # one hole would open two spots closer than a clutch's width
    most: int = 100


SPOTS = SpotSettings()


def ranked_spots(likelihood: np.ndarray, depth_m: np.ndarray, y_m: np.ndarray, x_m: np.ndarray) -> tuple[Spot, ...]:
    """The local maxima of each column's greatest likelihood, best first. A blank map gives its middle, scored 0."""
    heat = likelihood.max(axis=0)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(heat, 1), (3, 3)).max(axis=(2, 3))
    rows, columns = np.nonzero((heat == around) & (heat > 0))
    spots: list[Spot] = []
    for index in np.argsort(-heat[rows, columns], kind="stable"):
        row, column = rows[index], columns[index]
        below = likelihood[:, row, column]
        place = _refined(x_m, heat[row], column), _refined(y_m, heat[:, column], row)
        if all(math.dist(place, spot[:2]) >= SPOTS.apart_m for spot in spots):
            spots.append(
                Spot(*place, _refined(depth_m, below, int(below.argmax())), float(heat[row, column]), math.nan)
            )
        if len(spots) == SPOTS.most:
            break
    return tuple(spots) or (Spot(float(x_m.mean()), float(y_m.mean()), float(depth_m.mean()), 0.0, math.nan),)


def _refined(axis_m: np.ndarray, values: np.ndarray, peak: int) -> float:
    shift = peak_offset(*values[peak - 1 : peak + 2].tolist()) if 0 < peak < len(values) - 1 else 0.0
    return float(axis_m[peak] + shift * (axis_m[1] - axis_m[0]))
