"""Which of a map's spots to offer a person with a spade, given the holes already dug."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.records import Dig, NestMap, Spot


@dataclass(frozen=True)
class Holes:
    empty_m: float = 0.25  # a clutch is this wide, so one centred any nearer would have shown in the hole's wall
    nest_m: float = 0.35  # a hole may strike a clutch's edge, and the radar's spot lie over its far side


HOLES = Holes()
_SUREST = 0.99  # only a spade is proof


def is_dug(x_m: float | np.ndarray, y_m: float | np.ndarray, digs: Sequence[Dig]) -> np.ndarray:
    dug = np.zeros(np.broadcast(x_m, y_m).shape, bool)
    for dig in digs:
        dug |= np.hypot(x_m - dig.x_m, y_m - dig.y_m) <= (HOLES.nest_m if dig.nest else HOLES.empty_m)
    return dug


def undug_spots(nest_map: NestMap, digs: Sequence[Dig]) -> tuple[Spot, ...]:
    """The spots that no hole has reached. If it has come to none, the likeliest place that is left."""
    if spots := tuple(spot for spot in nest_map.spots if not is_dug(spot.x_m, spot.y_m, digs)):
        return spots
    left = np.where(is_dug(nest_map.x_m, nest_map.y_m[:, None], digs), -np.inf, nest_map.likelihood)
    depth, y, x = np.unravel_index(np.argmax(left), left.shape)
    place = float(nest_map.x_m[x]), float(nest_map.y_m[y]), float(nest_map.depth_m[depth])
    probability = math.nan if math.isnan(nest_map.spots[0].probability) else 0.0
    return (Spot(*place, float(nest_map.likelihood[depth, y, x]), probability),)


def nest_probability(spots: Sequence[Spot]) -> float:
    """The chance that one of these spots is a nest; NaN from a method that gives no probabilities.

    A grid is laid round one body pit, so its spots are rivals and their chances add.
    """
    return float(np.minimum(sum(spot.probability for spot in spots), _SUREST))
