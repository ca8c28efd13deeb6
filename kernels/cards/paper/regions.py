"""Binarisation by region growing, and an ellipse for each region.

The card is scanned in order. A pixel that, with its neighbours' mean, lies clear of the paper starts a region A, which
takes in each neighbouring pixel p with ``|m_A - g_p| <= t_A``, where m_A is the region's sliding mean.

The paper sets t_A by hand where prints are faint. Here it is a share of the region's own contrast with the paper, so
faint and dark prints are both cut about halfway. The first pixel met lies on a mark's blurred rim, so the seed slides
downhill to the mark's core before it grows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.cards.paper.ellipses import fit_ellipses, stretch_ellipses
from ichnos.kernels.cards.records import Adjustment, Marks
from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.units import INCH_MM

ELLIPSE_FIELDS = ("x_mm", "y_mm", "major_mm", "minor_mm", "angle_rad")
BLOB = np.dtype([(name, np.float32) for name in (*ELLIPSE_FIELDS, "area_mm2")])


@dataclass(frozen=True)
class RegionSettings:
    dpi: float = 300  # the paper's; finer scans are averaged down towards it
    cell_mm: float = 2  # the grain of the paper's level and of a person's adjustments
    paper_cells: int = 7  # the paper's level is the brightest over this many cells, which span any pad
    least_paper: float = 0.5  # of the brightest paper; anything darker over a wide area is ink
    contrast: float = 0.12  # of the paper's level; scanner noise and most stains stay within it
    tolerance: float = 0.5  # t_A, as a share of the seed's contrast
    least_area_mm2: float = 0.06  # a faint mouse toe
    most_area_mm2: float = 200  # above a hedgehog's merged pads
    least_fill: float = 0.6  # of its ellipse; letters and loops of handwriting fill less
    most_elongation: float = 4  # drag marks and ruled lines are longer
    most_regions: int = 20_000  # some ten times a card that is black with prints


SETTINGS = RegionSettings()


def find_marks(grey: np.ndarray, dpi: tuple[float, float], adjustments: Sequence[Adjustment] = ()) -> Marks:
    """The ellipses of all possible toes and central pads."""
    from ichnos.kernels.cards.paper.region_loops import grow_regions

    card = {"width_mm": grey.shape[1] * INCH_MM / dpi[0], "height_mm": grey.shape[0] * INCH_MM / dpi[1]}
    grey, pixel_mm = _near_working_resolution(grey, dpi)
    pixel_mm2 = pixel_mm[0] * pixel_mm[1]
    cell = max(round(SETTINGS.cell_mm / pixel_mm2**0.5), 1)
    paper = _paper_level(grey, cell)
    regions, scatters = np.zeros((SETTINGS.most_regions, 3)), np.zeros((SETTINGS.most_regions, 6, 6))
    count = grow_regions(
        grey,
        paper,
        _sensitivity(paper.shape, cell * pixel_mm, adjustments),
        cell,
        SETTINGS.contrast,
        SETTINGS.tolerance,
        max(round(SETTINGS.least_area_mm2 / pixel_mm2), 4),
        round(SETTINGS.most_area_mm2 / pixel_mm2),
        regions,
        scatters,
    )
    if count == SETTINGS.most_regions:
        raise CannotFitError(f"it holds more than {count:,} marks, far more than any tracking card")

    ellipses = fit_ellipses(scatters[:count])
    ellipses[:, :2] += regions[:count, :2]
    ellipses = stretch_ellipses(ellipses, *pixel_mm)
    ink_mm2, area_mm2 = regions[:count, 2] * pixel_mm2, np.pi / 4 * ellipses[:, 2] * ellipses[:, 3]
    rounded = (ink_mm2 >= SETTINGS.least_fill * area_mm2) & (
        ellipses[:, 2] <= SETTINGS.most_elongation * ellipses[:, 3]
    )
    blobs = np.column_stack([ellipses, area_mm2])[rounded].astype(np.float32).view(BLOB).ravel()
    return Marks(blobs, card | {"paper_share": float(np.mean(grey[::4, ::4] > SETTINGS.least_paper * paper.max()))})


def _near_working_resolution(grey: np.ndarray, dpi: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    from PIL import Image

    factors = tuple(max(int(each // SETTINGS.dpi), 1) for each in dpi)
    return np.array(Image.fromarray(grey).reduce((factors[0], factors[1]))), INCH_MM * np.array(factors) / dpi


def _paper_level(grey: np.ndarray, cell: int) -> np.ndarray:
    """The paper's grey level in each cell; zero on the ink pad, so that no region starts there."""
    from PIL import Image, ImageFilter

    level = np.asarray(Image.fromarray(grey).reduce(cell).filter(ImageFilter.MaxFilter(SETTINGS.paper_cells)), float)
    return np.where(level < SETTINGS.least_paper * level.max(), 0, level)


def _sensitivity(shape: tuple[int, ...], cell_mm: np.ndarray, adjustments: Sequence[Adjustment]) -> np.ndarray:
    y, x = (np.indices(shape) + 0.5) * cell_mm[::-1, None, None]
    sensitivity = np.ones(shape)
    for area in adjustments:
        sensitivity[(area.x0_mm <= x) & (x <= area.x1_mm) & (area.y0_mm <= y) & (y <= area.y1_mm)] = area.sensitivity
    return sensitivity
