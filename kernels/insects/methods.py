"""The two ways from a scan to its insect segments. A segment is one side's fore, mid and hind prints."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ichnos.kernels.insects import feet, noise, segments, vigilance
from ichnos.kernels.insects.abutaleb import binarise_abutaleb
from ichnos.kernels.insects.art2 import cluster_art2
from ichnos.kernels.insects.spots import bounding_boxes, find_spots


class Segmentation(NamedTuple):
    boxes_mm: np.ndarray  # [segment, (x0, y0, x1, y1)]
    vigilance_mm: float  # NaN where the card shows none
    histogram: np.ndarray  # of the distances between the spots that were kept
    spots: int
    noise_spots: int


class InsectMethod(NamedTuple):
    version: str
    segment: Callable[[np.ndarray, tuple[float, float]], Segmentation]


def segment_as_published(grey: np.ndarray, dpi: tuple[float, float]) -> Segmentation:
    """Shin, Cha, Woo and Klette's method. Every cluster is a segment, noise included."""
    spots = find_spots(binarise_abutaleb(grey), dpi)
    histogram = vigilance.distance_histogram(spots.centres)
    vigilance_mm = vigilance.second_peak_mm(histogram)
    labels = np.full(len(spots.centres), -1)
    if not np.isnan(vigilance_mm):
        labels = cluster_art2(spots.centres, vigilance_mm)
    return Segmentation(bounding_boxes(spots.boxes, labels), vigilance_mm, histogram, len(labels), 0)


def segment_without_noise(grey: np.ndarray, dpi: tuple[float, float]) -> Segmentation:
    """Segments of three feet. The vigilance reported is the median distance from their centres to their far spots."""
    found = find_spots(noise.binarise_locally(grey, dpi), dpi)
    spots = noise.without_large_marks(found)
    labels = segments.group_segments(spots)
    members = [spots.centres[labels == label] for label in np.unique(labels[labels >= 0])]
    radii_mm = [np.linalg.norm(each - each.mean(axis=0), axis=1).max() for each in members]
    return Segmentation(
        bounding_boxes(spots.boxes, labels),
        float(np.median(radii_mm)) if members else float("nan"),
        vigilance.distance_histogram(spots.centres[labels >= 0]),
        len(found.centres),
        len(found.centres) - sum(map(len, members)),
    )


METHODS = {
    "default": InsectMethod(
        f"1 {noise.SETTINGS} {feet.SETTINGS} {segments.SETTINGS} {vigilance.SETTINGS}", segment_without_noise
    ),
    "paper": InsectMethod(f"1 {vigilance.SETTINGS}", segment_as_published),
}
