"""Where one more line would tell most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.records import NestMap

Point = tuple[float, float]


@dataclass(frozen=True)
class NextLineSettings:
    footprint: float = 0.3  # as a share of an object's depth: a line this far aside has lost much of its echo
    least_footprint_m: float = 0.05
    other_heading: float = 0.3  # a line that crosses a new one has seen this share of what it would
    least_doubt: float = 0.005  # so that with nothing in doubt, the least seen spots decide
    spots: int = 30
    half_length_m: float = 1.5  # enough for both tails of a hyperbola; a small grid is crossed whole


NEXT_LINE = NextLineSettings()


def next_line(nest_map: NestMap, ends: Sequence[tuple[Point, Point]]) -> tuple[Point, Point]:
    """The start and end of the line that passes over most doubt which the lines walked have not settled.

    A spot's doubt is the variance p (1 - p) of its being a nest. A new line removes the share of that which is its
    share of all the looks at the spot. Lines are tried through each spot, along and across the longest line walked.
    """
    settings, spots = NEXT_LINE, np.array(nest_map.spots[: NEXT_LINE.spots])
    places_m, (depths_m, scores, chances) = spots[:, :2], spots[:, 2:].T
    if np.isnan(chances).any():  # the paper's methods give only scores: take the best as an even bet
        chances = 0.5 * (scores / max(scores.max(), 1e-30)) ** 2
    doubts = chances * (1 - chances) + settings.least_doubt
    footprints_m = np.maximum(settings.footprint * depths_m, settings.least_footprint_m)

    def looks(lines_m: np.ndarray) -> np.ndarray:
        """How well each line sees each spot, from 1 overhead."""
        starts_m, spans_m = lines_m[:, :1], lines_m[:, 1:] - lines_m[:, :1]
        shares = np.clip(((places_m - starts_m) * spans_m).sum(axis=2) / (spans_m**2).sum(axis=2), 0, 1)
        asides_m = np.linalg.norm(starts_m + shares[..., None] * spans_m - places_m, axis=2)
        return np.exp(-0.5 * (asides_m / footprints_m) ** 2)

    walked_m = np.array(ends, float)
    spans_m = walked_m[:, 1] - walked_m[:, 0]
    lengths_m = np.linalg.norm(spans_m, axis=1)
    headings = spans_m / lengths_m[:, None]
    x, y = headings[lengths_m.argmax()]
    trials, gains = [], []
    for heading in np.array([(x, y), (-y, x)]):
        trials.append(_lines_through(places_m, heading, walked_m))
        seen = np.maximum((headings @ heading) ** 2, settings.other_heading) @ looks(walked_m)
        new = looks(trials[-1])
        gains.append((new / (new + seen + 0.1)) @ doubts)
    (x0, y0), (x1, y1) = (np.round(np.vstack(trials)[np.argmax(gains)], 2) + 0.0).tolist()
    return (x0, y0), (x1, y1)


def _lines_through(places_m: np.ndarray, heading: np.ndarray, walked_m: np.ndarray) -> np.ndarray:
    """Lines (place, start or end, x or y) from edge to edge of a small grid, or else centred on each place."""
    walked, along = walked_m @ heading, (places_m @ heading)[:, None]
    if NEXT_LINE.half_length_m < np.ptp(walked) < 3 * NEXT_LINE.half_length_m:
        reach_m = np.array([walked.min(), walked.max()]) - along
    else:
        reach_m = np.array([-1, 1]) * NEXT_LINE.half_length_m + 0 * along
    return places_m[:, None] + reach_m[..., None] * heading
