"""From clusters of feet to segments: one insect repeats one shape, so what spoils that shape is noise."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ichnos.kernels.insects.feet import cluster_feet, spot_ends
from ichnos.kernels.insects.spots import Spots


@dataclass(frozen=True)
class SegmentSettings:
    neighbours: int = 5  # segments, which together give the insect's heading
    slack: float = 0.15  # the scatter of a segment's length and width, over its length
    least_gain: float = 0.02  # in fit, for which a spare spot is taken back
    worst_fit: float = 0.5  # that of a segment which lacks its fore or hind foot
    narrowest: float = 0.45  # of the usual widths; drag marks in a line are narrower
    least_ink: float = 0.4  # of the card's median segment
    fewest_segments: int = 3  # a trackway repeats; twice this, where the card is not plain
    most_scatter: float = 0.17  # in shape, or twice this on a plain card; chance clusters vary more
    widths: tuple[float, float] = (0.15, 1)  # of the usual length; a broken scratch is narrower
    plain_share: float = 0.45  # with less of the ink in threes, other animals may have been on the card...
    least_elongation: float = 2.3  # ...and then two feet of each segment must be rows, as toes and claws are not
    most_sizes: int = 3  # of insect on one card


SETTINGS = SegmentSettings()


class _Shape(NamedTuple):
    """What a segment should measure along and across a heading. ``points`` has each group's spots, as x + iy."""

    points: list[np.ndarray]
    heading: complex
    usual: np.ndarray

    def misfit(self, feet: np.ndarray) -> float:
        return float(np.linalg.norm(_extents(self.points, feet, self.heading) - self.usual) / self.usual[0])

    def admits(self, feet: np.ndarray) -> bool:
        across = _extents(self.points, feet, self.heading)[1:]
        return self.misfit(feet) <= SETTINGS.worst_fit and bool((across >= SETTINGS.narrowest * self.usual[1:]).any())


def group_segments(spots: Spots) -> np.ndarray:
    """A segment number for each spot, with -1 for noise. What one insect leaves over is searched for another."""
    segments = np.full(len(spots.centres), -1)
    for _ in range(SETTINGS.most_sizes):
        left = np.flatnonzero(segments < 0)
        found = _segments_of_one_size(spots.take(left), alone=len(left) == len(segments))
        if found is None:
            break
        segments[left[found >= 0]] = found[found >= 0] + segments.max() + 1
    return segments


def _segments_of_one_size(spots: Spots, alone: bool) -> np.ndarray | None:
    """``alone`` says that these are all the card's spots, and not the leavings of an earlier search."""
    if (clustered := cluster_feet(spots)) is None:
        return None
    groups, clusters = clustered
    ends, centres = spot_ends(spots) @ [1, 1j], groups.centres @ [1, 1j]
    points = [ends[own].ravel() for own in _members(groups.labels)]
    ink, elongations = np.bincount(groups.labels, spots.lengths), groups.lengths / groups.widths
    found = [feet for feet in _members(clusters) if len(feet) > 1]
    plain = alone and sum(ink[feet].sum() for feet in found if len(feet) == 3) >= SETTINGS.plain_share * ink.sum()
    if not plain:
        found = [feet for feet in found if np.sort(elongations[feet])[-2] >= SETTINGS.least_elongation]
    headings = _headings([np.concatenate([points[foot] for foot in feet]) for feet in found])
    threes = np.array([_extents(points, *each) for each in zip(found, headings, strict=True) if len(each[0]) == 3])
    if len(threes) < SETTINGS.fewest_segments * (1 if plain else 2):
        return None
    usual = np.median(threes, axis=0)
    scatter = np.median(np.linalg.norm(threes - usual, axis=1)) / usual[0]
    widths_hold = SETTINGS.widths[0] <= usual[1] / usual[0] <= SETTINGS.widths[1]
    if scatter > SETTINGS.most_scatter * (2 if plain else 1) or not widths_hold:
        return None

    shapes = [_Shape(points, heading, usual) for heading in headings]
    found = [_trimmed(feet, shape) for feet, shape in zip(found, shapes, strict=True)]
    # Only a good fit is sure of its feet. The others may have stolen one from a neighbour, and compete for them.
    spare = np.ones(len(points), bool)
    for feet, shape in zip(found, shapes, strict=True):
        spare[feet] = shape.misfit(feet) > SETTINGS.slack
    for number, (feet, shape) in enumerate(zip(found, shapes, strict=True)):
        near = spare & (np.abs(centres - centres[feet].mean()) < usual[0])
        found[number] = _completed(feet, np.setdiff1d(np.flatnonzero(near), feet), shape)

    least_ink = SETTINGS.least_ink * np.median([ink[feet].sum() for feet in found])
    owners = np.full(len(points), -1)
    for number in np.argsort([shape.misfit(feet) for feet, shape in zip(found, shapes, strict=True)], kind="stable"):
        feet = found[number][owners[found[number]] < 0]
        if len(feet) > 1 and ink[feet].sum() >= least_ink and shapes[number].admits(feet):
            owners[feet] = number
    return owners[groups.labels]


def _members(labels: np.ndarray) -> list[np.ndarray]:
    """The indices that carry each label but -1."""
    order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _headings(clusters: list[np.ndarray]) -> list[complex]:
    """The long axis that each cluster shares with its neighbours. Squaring makes opposite directions agree."""
    middles = np.array([each.mean() for each in clusters])
    axes = np.array([np.mean((each - each.mean()) ** 2) for each in clusters])
    nearest = [np.argsort(np.abs(middles - middle), kind="stable")[: SETTINGS.neighbours] for middle in middles]
    return [np.exp(0.5j * np.angle(axes[near].sum())) for near in nearest]


def _extents(points: list[np.ndarray], feet: np.ndarray, heading: complex) -> np.ndarray:
    """Length, width, and the width of the foot that lies most across the heading, which no drag mark does."""
    turned = [points[foot] / heading for foot in feet]
    whole = np.concatenate(turned)
    return np.array([np.ptp(whole.real), np.ptp(whole.imag), max(np.ptp(each.imag) for each in turned)])


def _trimmed(feet: np.ndarray, shape: _Shape) -> np.ndarray:
    """Shed a fourth foot that spoils the shape: it is a short drag, or two grains of grit."""
    while len(feet) > 3 and shape.misfit(feet) > SETTINGS.slack:
        fewer = min(map(np.array, combinations(feet, len(feet) - 1)), key=shape.misfit)
        if shape.misfit(fewer) > shape.misfit(feet) - SETTINGS.slack / 2:
            break
        feet = fewer
    return feet


def _completed(feet: np.ndarray, spare: np.ndarray, shape: _Shape) -> np.ndarray:
    """Take back lone spots that mend the shape: a faint foot may leave only one."""
    while len(spare):
        more = min((np.append(feet, each) for each in spare), key=shape.misfit)
        if shape.misfit(more) > shape.misfit(feet) - SETTINGS.least_gain:
            break
        feet, spare = more, spare[spare != more[-1]]
    return feet
