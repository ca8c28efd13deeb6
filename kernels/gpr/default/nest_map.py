"""From judged foci to ranked spots and the 3-D likelihood grid."""

from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.lattice import SPEEDS_M_PER_NS
from ichnos.kernels.gpr.default.model import Ranker, probabilities
from ichnos.kernels.gpr.records import Evidence, NestMap, Parameters, Spot


@dataclass(frozen=True)
class MapSettings:
    apart_m: float = 0.28  # two foci closer than a clutch's width are one object
    width_by_depth: float = 1.6  # but a shallow object's echo is narrower than that
    same_hole_m: float = 0.1  # foci this close lie one above another: an object, and its ringing
    alike_log_odds: float = 2.0  # a focus much less likely than another is no part of the same object
    least_spots: int = 100
    spots_per_m2: float = 0.4
    surest: float = 0.99  # a model taught by a simulator is never surer than this
    glow_m: float = 0.11  # a spot is drawn the size of a clutch
    backdrop: float = 0.3  # the focused ground is drawn at most this bright beside the best spot
    depth_levels: int = 16


MAP = MapSettings()


def locate(evidence: Evidence, parameters: Parameters | None) -> NestMap:
    """Rank a grid's spots. The likelihood at a spot is its probability; a grid with no focus gives its middle."""
    log_odds = Ranker.from_parameters(parameters).log_odds(evidence)
    top_m, bottom_m = evidence["band_m"]
    x_m, y_m, depth_m = evidence["x_m"], evidence["y_m"], np.linspace(top_m, bottom_m, MAP.depth_levels)
    if len(log_odds):
        speed = _speed_m_per_ns(evidence["foci"], log_odds)
        spots = _spots(evidence, log_odds, speed)
    else:
        speed = float(np.median(SPEEDS_M_PER_NS))
        spots = [Spot(float(x_m.mean()), float(y_m.mean()), float(depth_m.mean()), 0.0, 0.0)]
    return NestMap(_likelihood(evidence, spots, depth_m, speed), depth_m, y_m, x_m, tuple(spots), speed)


def _speed_m_per_ns(foci: np.ndarray, log_odds: np.ndarray) -> float:
    """The commonest speed among the foci, each weighed by how clear it is and how likely to be a nest."""
    log_speeds, weights = np.log(foci[:, 3]), foci[:, 4] ** 3 * (probabilities(log_odds) + 0.2)
    nearness = np.exp(-0.5 * (np.subtract.outer(np.log(SPEEDS_M_PER_NS), log_speeds) / 0.15) ** 2) * weights
    return float(np.exp(np.average(log_speeds, weights=nearness[nearness.sum(axis=1).argmax()])))


def _spots(evidence: Evidence, log_odds: np.ndarray, speed: float) -> list[Spot]:
    """One spot for each object: with the odds of its likeliest focus, at the place of its clearest."""
    foci, chances = evidence["foci"], MAP.surest * probabilities(log_odds)
    low_m, high_m = evidence["ends_m"].min(axis=(0, 1)), evidence["ends_m"].max(axis=(0, 1))
    places_m, depths_m = np.clip(foci[:, :2], low_m, high_m), foci[:, 2] * speed / 2
    widths_m = np.clip(MAP.width_by_depth * depths_m, MAP.same_hole_m, MAP.apart_m)
    most = max(MAP.least_spots, MAP.spots_per_m2 * np.prod(high_m - low_m))
    spots: list[Spot] = []
    free = np.ones(len(foci), bool)
    for k in np.argsort(-log_odds, kind="stable"):
        if free[k] and len(spots) < most:
            alike = free & (log_odds > log_odds[k] - MAP.alike_log_odds)
            clearest = np.argmax(foci[:, 4] * (alike & (np.hypot(*(places_m - places_m[k]).T) < MAP.same_hole_m)))
            depth_m = np.clip(depths_m[clearest], *evidence["band_m"])
            spots.append(Spot(*map(float, (*places_m[clearest], depth_m, log_odds[k], chances[k]))))
            free &= np.hypot(*(places_m - places_m[clearest]).T) >= np.minimum(widths_m, widths_m[clearest])
    return spots


def _likelihood(evidence: Evidence, spots: list[Spot], depth_m: np.ndarray, speed: float) -> np.ndarray:
    time_ns, y_m, x_m = evidence["time_ns"], evidence["y_m"], evidence["x_m"]
    levels = np.abs(np.subtract.outer(2 * depth_m / speed, time_ns)).argmin(axis=1)
    picture = evidence["picture"][levels].astype(np.float32)
    likelihood = picture * np.float32(MAP.backdrop * spots[0].probability / max(picture.max(), 1))
    glow_m = max(min(MAP.glow_m, depth_m[-1] / 3), x_m[1] - x_m[0])
    for spot in spots:
        rows, columns = (
            slice(*np.searchsorted(axis_m, [centre_m - 3 * glow_m, centre_m + 3 * glow_m]))
            for axis_m, centre_m in ((y_m, spot.y_m), (x_m, spot.x_m))
        )
        down, along_y, along_x = (
            np.exp(-0.5 * (squares - squares.min()) / glow_m**2)
            for squares in ((depth_m - spot.depth_m) ** 2, (y_m[rows] - spot.y_m) ** 2, (x_m[columns] - spot.x_m) ** 2)
        )
        part = likelihood[:, rows, columns]
        np.maximum(part, spot.probability * down[:, None, None] * along_y[:, None] * along_x, out=part)
    return likelihood
