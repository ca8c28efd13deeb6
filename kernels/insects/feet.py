"""Noise removal among the spots: a foot is a short row of spots, and a segment is three feet.

Grit is a lone round spot, and a drag mark is a row too long to be a foot, or one with no fellows. How far apart the
spots of a foot and the feet of a segment lie depends on the insect, so both distances are searched for the pair that
puts most of the card's spots into threes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.insects.spots import Spots


@dataclass(frozen=True)
class FeetSettings:
    gaps_mm: tuple[float, ...] = (0.25, 0.33, 0.43, 0.56, 0.73, 0.95, 1.25, 1.6, 2.1)  # within a foot: ant to wētā
    reaches: tuple[float, ...] = tuple(1.2 * 1.1**step for step in range(20))  # between feet, in foot lengths
    worth: tuple[float, ...] = (0, 0, 0.5, 1, 0.6, 0.2, 0)  # of a cluster of 0, 1, 2 ... feet; they merge and break
    size_tolerance: float = 0.35  # of a cluster's radius; one that has swallowed a drag mark is larger still
    widest_foot: float = 3.5  # spot widths; a wider group is several feet
    row: float = 2.7  # the elongation of a usual foot; a mouse's toe with its claw is stubbier
    least_elongation: float = 1.5  # grit is rounder
    shortest_foot: float = 0.25  # of the card's median foot
    drag_length: float = 1.9  # likewise, for a straight row
    drag_elongation: float = 6
    most_feet: int = 4000  # clustering compares every pair


SETTINGS = FeetSettings()


class Groups(NamedTuple):
    """Spots joined across gaps. ``labels`` has a group for each spot; the rest have a row for each group."""

    labels: np.ndarray
    centres: np.ndarray
    lengths: np.ndarray
    widths: np.ndarray


def cluster_feet(spots: Spots) -> tuple[Groups, np.ndarray] | None:
    """The spots' groups, and a cluster for each group, with -1 where it is no foot. None if there are no feet."""
    best = max(_trials(spots), key=lambda trial: trial[0], default=None)
    return best and best[1:]


def _trials(spots: Spots) -> Iterator[tuple[float, Groups, np.ndarray]]:
    """For each pair of distances: its worth, the groups, and a cluster for each group, with -1 where it is no foot."""
    for gap_mm in SETTINGS.gaps_mm if len(spots.centres) else ():
        groups = _join(spots, gap_mm)
        feet = _feet(groups)
        if len(feet) > SETTINGS.most_feet:
            raise CannotFitError(f"it holds more than {SETTINGS.most_feet:,} insect feet, too many to tell apart")
        if len(feet) < 3:
            continue
        tree = linkage(groups.centres[feet], "average")
        thin = groups.widths * np.bincount(groups.labels) < SETTINGS.widest_foot * np.bincount(
            groups.labels, spots.widths
        )
        rowlike = (
            np.where(thin, 1, SETTINGS.worth[2]) * np.minimum(groups.lengths / groups.widths / SETTINGS.row, 1) ** 2
        )
        ink = (np.bincount(groups.labels, spots.lengths) * rowlike)[feet]
        foot_mm = _ink_median(groups.lengths[feet], groups.lengths[feet])
        cuts = [fcluster(tree, reach * foot_mm, "distance") for reach in SETTINGS.reaches]
        worths = [ink @ _worth(groups.centres[feet] @ [1, 1j], cut - 1) for cut in cuts]
        clusters = np.full(len(groups.centres), -1)
        best = np.flatnonzero(worths == np.max(worths))
        clusters[feet] = cuts[best[len(best) // 2]]
        yield max(worths), groups, clusters


def _worth(places: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """For each foot, from 0 to 1: whether its cluster has three feet, and is the size of the others that have."""
    counts = np.bincount(clusters)
    middles = (np.bincount(clusters, places.real) + 1j * np.bincount(clusters, places.imag)) / counts
    radii = np.sqrt(np.bincount(clusters, np.abs(places - middles[clusters]) ** 2) / counts)
    if not (counts == 3).any():
        return np.zeros(len(places))
    likeness = np.exp(-(((radii / np.median(radii[counts == 3]) - 1) / SETTINGS.size_tolerance) ** 2))
    return (np.take(SETTINGS.worth, counts, mode="clip") * likeness)[clusters]


def spot_ends(spots: Spots) -> np.ndarray:
    """[spot, end, (x, y)]. A coarse scan runs a foot's spots together, and then the ends stand for the outer two."""
    half = ((spots.lengths - spots.widths) / 2)[:, None] * spots.directions
    return np.stack([spots.centres - half, spots.centres + half], axis=1)


def _join(spots: Spots, gap_mm: float) -> Groups:
    ends, count = spot_ends(spots), len(spots.centres)
    first, second = KDTree(ends.reshape(-1, 2)).query_pairs(gap_mm, output_type="ndarray").T // 2
    labels = connected_components(coo_array((np.ones(len(first)), (first, second)), (count, count)), directed=False)[1]

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(labels, values) / np.bincount(labels)

    places = ends[..., 0] + 1j * ends[..., 1]
    centres = np.column_stack([mean(spots.centres[:, 0]), mean(spots.centres[:, 1])])
    offsets = places - (centres[:, 0] + 1j * centres[:, 1])[labels, None]
    total, squares = mean((np.abs(offsets) ** 2).mean(axis=1)), (offsets**2).mean(axis=1)
    excess = np.hypot(mean(squares.real), mean(squares.imag))
    # A row of a few evenly spaced spots is some 2.6 standard deviations long.
    lengths, widths = 2.6 * np.sqrt(np.abs([total + excess, total - excess]) / 2) + mean(spots.widths)
    return Groups(labels, centres, lengths, widths)


def _feet(groups: Groups) -> np.ndarray:
    """The groups that are neither grit nor drag marks."""
    rows = (groups.lengths >= SETTINGS.least_elongation * groups.widths) | (np.bincount(groups.labels) > 2)
    if not rows.any():
        return np.flatnonzero(rows)
    lengths = groups.lengths / _ink_median(groups.lengths[rows], groups.lengths[rows])
    drags = (lengths > SETTINGS.drag_length) & (groups.lengths > SETTINGS.drag_elongation * groups.widths)
    return np.flatnonzero(rows & ~drags & (lengths >= SETTINGS.shortest_foot))


def _ink_median(values: np.ndarray, ink: np.ndarray) -> float:
    """The median by amount of ink, which many specks cannot pull down."""
    return float(np.quantile(values, 0.5, weights=ink, method="inverted_cdf"))
