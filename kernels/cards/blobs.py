"""From pixels to ellipses: connected ink, cut into lobes where pads have run together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.cards.binarise import Ink, binarise
from ichnos.kernels.cards.lobes import cut_lobes
from ichnos.kernels.cards.records import Adjustment, Marks
from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.units import INCH_MM

BLOB = np.dtype(
    [
        (name, np.float32)
        for name in ("x_mm", "y_mm", "major_mm", "minor_mm", "angle_rad", "area_mm2", "contrast", "region", "stroke")
    ]
)
"""``contrast`` is the share of the paper's light that the ink absorbs. Lobes cut from one patch of ink share a
``region``. ``stroke`` is 1 for all of a region's lines together: writing, a fold, a tail drag or a long toe."""
_ROW = np.dtype((np.void, BLOB.itemsize))


@dataclass(frozen=True)
class BlobSettings:
    working_dpi: float = 240.0
    """Finer scans are shrunk by a whole factor, to no less than this. A mouse's toe is still five pixels across."""
    least_dpi: float = 70.0
    """Below this a mouse's toe is a single pixel, and a tracked card could pass for blank."""
    least_area_mm2: float = 0.04
    """Smaller specks are paper grain."""
    least_split_mm2: float = 0.7
    """Two of a mouse's pads."""
    ellipse_fill: float = 0.965
    """A region that fills this much of its moments' ellipse is one pad. Two touching discs fill 0.89."""
    longest_pad: float = 3.5
    """Length over width. A smeared toe is shorter, and a stroke longer."""
    border_mm: float = 80.0
    border_slenderness: float = 25.0
    """A region this long, and this many times longer than wide, is the card's edge or a fold, and is not cut."""
    most_blobs: int = 20_000
    """Ten times what a heavily overprinted card has."""


SETTINGS = BlobSettings()


def find_marks(grey: np.ndarray, dpi: tuple[float, float], adjustments: Sequence[Adjustment] = ()) -> Marks:
    """Measure every blob of ink on a scan. Raises CannotFitError for a scan that could not show a print."""
    from ichnos.kernels.cards.pixel_loops import label_runs, run_moments

    if min(dpi) < SETTINGS.least_dpi:
        raise CannotFitError(f"{min(dpi):g} dpi is too coarse to show toes; scan the card again at 300 dpi")
    card = {"width_mm": grey.shape[1] * INCH_MM / dpi[0], "height_mm": grey.shape[0] * INCH_MM / dpi[1]}
    if min(card.values()) < 5:
        raise CannotFitError("the scan is under 5 mm across, too small for a print; check its resolution")
    grey, pixel_mm = _working_copy(grey, dpi)
    ink = binarise(grey, pixel_mm, adjustments)

    labels, count = label_runs(ink.runs)
    sums = run_moments(ink.runs, labels, count)
    kept = np.flatnonzero(sums[:, 0] * pixel_mm[0] * pixel_mm[1] >= SETTINGS.least_area_mm2)
    _check_count(len(kept))
    regions = _ellipses(sums[kept], pixel_mm, ink)
    regions["region"] = kept
    merged, long = np.zeros((2, count), bool)
    merged[kept], long[kept] = _worth_cutting(regions)

    lobes = cut_lobes(grey, pixel_mm, ink.runs, labels, merged, long)
    pieces = _ellipses(lobes.moments, lobes.point_mm, ink)
    pieces["region"], pieces["stroke"] = lobes.regions, lobes.is_line
    long[lobes.lines_only] = True
    regions["stroke"] = long[kept]
    whole = np.bincount(lobes.regions, minlength=count)[kept] == 0
    # As bytes: numpy copies structured rows field by field.
    blobs = np.concatenate([regions.view(_ROW)[whole], pieces.view(_ROW)]).view(BLOB)
    _check_count(len(blobs))
    return Marks(blobs, card | {"covered": ink.covered, "grain": ink.grain})


def _worth_cutting(regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which regions may hold several pads, and which are too long to be one."""
    major, minor, area = regions["major_mm"], regions["minor_mm"], regions["area_mm2"]
    long = major > SETTINGS.longest_pad * minor
    lumpy = area < SETTINGS.ellipse_fill * np.pi / 4 * major * minor
    border = (major > SETTINGS.border_mm) & (major > SETTINGS.border_slenderness * minor)
    return (area > SETTINGS.least_split_mm2) & (lumpy | long) & ~border, long


def _check_count(blobs: int) -> None:
    if blobs > SETTINGS.most_blobs:
        raise CannotFitError(
            f"the scan has {blobs:,} separate marks, past the limit of {SETTINGS.most_blobs:,}; look at the card itself"
        )


def _working_copy(grey: np.ndarray, dpi: tuple[float, float]) -> tuple[np.ndarray, tuple[float, float]]:
    from ichnos.kernels.cards.pixel_loops import shrink

    across, down = (max(1, int(along / SETTINGS.working_dpi)) for along in dpi)
    grey = _read_only(grey)
    if across * down > 1:
        grey = _read_only(shrink(grey, down, across))
    return grey, (INCH_MM * across / dpi[0], INCH_MM * down / dpi[1])


def _read_only(grey: np.ndarray) -> np.ndarray:
    """Decoders give writable and read-only arrays, for which numba would compile every loop twice."""
    view = np.ascontiguousarray(grey).view()
    view.flags.writeable = False
    return view


def _ellipses(sums: np.ndarray, pixel_mm: tuple[float, float], ink: Ink) -> np.ndarray:
    """The ellipses with the same second moments as regions of pixels."""
    x, y, xx, xy, yy, grey = sums[:, 1:].T / sums[:, 0]
    wide, high = pixel_mm
    xx, xy, yy = (xx - x * x + 1 / 12) * wide**2, (xy - x * y) * wide * high, (yy - y * y + 1 / 12) * high**2
    middle, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    x, y = (x + 0.5) * wide, (y + 0.5) * high
    blobs = np.zeros(len(sums), BLOB)
    blobs["x_mm"], blobs["y_mm"] = x, y
    blobs["major_mm"], blobs["minor_mm"] = 4 * np.sqrt(middle + half_gap), 4 * np.sqrt(middle - half_gap)
    blobs["angle_rad"] = np.arctan2(2 * xy, xx - yy) / 2
    blobs["area_mm2"] = sums[:, 0] * wide * high
    cells = np.ravel_multi_index(
        ((y / ink.cell_mm[1]).astype(int), (x / ink.cell_mm[0]).astype(int)), ink.paper.shape, mode="clip"
    )
    blobs["contrast"] = np.clip((1 - grey / np.maximum(ink.paper.ravel()[cells], 1)) / ink.strength, 0.05, 1)
    return blobs
