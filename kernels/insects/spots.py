"""Spots: the connected sets of ink pixels, measured in millimetres from the scan's top left."""

from typing import NamedTuple

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.units import INCH_MM

MOST_SPOTS = 50_000  # a card crossed by a hundred insects has fewer


class Spots(NamedTuple):
    centres: np.ndarray  # [spot, (x, y)] of gravity
    boxes: np.ndarray  # [spot, (x0, y0, x1, y1)]
    lengths: np.ndarray  # the axes of the ellipse with the same moments
    widths: np.ndarray
    directions: np.ndarray  # [spot, (x, y)], a unit vector along the length

    def take(self, which: np.ndarray) -> "Spots":
        return Spots(*(field[which] for field in self))


def find_spots(ink: np.ndarray, dpi: tuple[float, float]) -> Spots:
    """The spots of a binary image, in scan order. The image is wiped, which saves a copy of a large card."""
    from ichnos.kernels.insects.spot_loops import measure_spots

    sums = np.zeros((MOST_SPOTS, 10))
    count = measure_spots(ink, sums)
    if count == MOST_SPOTS:
        raise CannotFitError(f"it binarises into more than {MOST_SPOTS:,} spots, so the paper itself is taken for ink")
    pixel_mm = INCH_MM / np.array(dpi)
    x, y, xx, xy, yy = (sums[:count, 1:6] / sums[:count, :1]).T
    spread = np.array([[xx - x * x + 1 / 12, xy - x * y], [xy - x * y, yy - y * y + 1 / 12]]).transpose(2, 0, 1)
    variances, axes = np.linalg.eigh(spread * np.outer(pixel_mm, pixel_mm))
    widths, lengths = 4 * np.sqrt(np.abs(variances.T))
    centres = (np.column_stack([x, y]) + 0.5) * pixel_mm
    return Spots(centres, sums[:count, 6:] * np.tile(pixel_mm, 2), lengths, widths, axes[:, :, 1])


def bounding_boxes(boxes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The box round each label's boxes, from the top of the card down. A label of -1 belongs to none."""
    groups = [boxes[labels == label] for label in np.unique(labels[labels >= 0])]
    bounds = np.array([[*group[:, :2].min(axis=0), *group[:, 2:].max(axis=0)] for group in groups]).reshape(-1, 4)
    return bounds[np.lexsort((bounds[:, 0], bounds[:, 1]))]
