"""Noise removal in the pixels: uneven light, the paper's grain, and ink that no insect left."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import median_filter, minimum_filter
from scipy.spatial import KDTree

from ichnos.kernels.insects.spots import Spots
from ichnos.kernels.units import INCH_MM


@dataclass(frozen=True)
class NoiseSettings:
    smoothing_dpi: float = 900  # from here up, the smallest spot fills a 3 x 3 mean
    cell_mm: float = 1  # the paper's level is a median over five of these, far wider than a spot
    least_paper: float = 0.6  # of the brightest paper; darker ground is the ink pad or the scanner's lid
    deviations: float = 6  # of the grain; a card has some ten million chances to pass it
    least_contrast: float = 0.05  # of the paper's level, for scans so clean that only compression is left
    ringing: float = 0.3  # of the darkest ink nearby; JPEG scatters fainter specks round every spot
    widest_spot_mm: float = 1.3  # a large wētā's tarsal pad; a rat's toes and letters are wider
    longest_spot_mm: float = 6  # a whole foot run together
    halo: float = 1.5  # specks within this many lengths of a larger mark are its claws, fur or spatter
    widest_halo_mm: float = 5


SETTINGS = NoiseSettings()


def binarise_locally(grey: np.ndarray, dpi: tuple[float, float]) -> np.ndarray:
    """True where a pixel is darker than the paper round it by more than the paper's grain explains."""
    from ichnos.kernels.insects.spot_loops import neighbourhood_mean

    if min(dpi) >= SETTINGS.smoothing_dpi:
        grey = neighbourhood_mean(grey)
    across, down = (max(round(SETTINGS.cell_mm * each / INCH_MM), 1) for each in dpi)
    paper = median_filter(np.asarray(Image.fromarray(grey).reduce((across, down))), 5, mode="nearest").astype(float)
    darker_side = minimum_filter(paper, 5)  # so that the edge of a stain, or of the card on a white lid, is no ink
    on_paper = darker_side >= SETTINGS.least_paper * np.quantile(paper, 0.95)

    # Ink only darkens, so the brighter half of the pixels shows the grain alone.
    brighter = (grey[::down, ::across] - paper)[
        on_paper & (paper - darker_side < SETTINGS.least_contrast * paper)
    ].clip(0)
    grain = np.sqrt(2 * np.mean(brighter[brighter <= np.quantile(brighter, 0.99)] ** 2)) if brighter.size else 0
    margin = np.maximum(SETTINGS.deviations * grain, SETTINGS.least_contrast * paper)
    margin = np.maximum(margin, SETTINGS.ringing * (paper - minimum_filter(block_minimum(grey, down, across), 3)))
    limits = np.where(on_paper, np.ceil(darker_side - margin).clip(0), 0).astype(np.uint8)
    ink = np.empty(grey.shape, bool)
    for row, limit in enumerate(limits):
        strip = np.s_[row * down : (row + 1) * down]
        np.less(grey[strip], limit.repeat(across)[: grey.shape[1]], out=ink[strip])
    return ink


def block_minimum(grey: np.ndarray, down: int, across: int) -> np.ndarray:
    """The darkest pixel of each block. Unlike averaging, it keeps every spot in sight."""
    rows = np.array([grey[top : top + down].min(axis=0) for top in range(0, len(grey), down)])
    return np.minimum.reduceat(rows, np.arange(0, grey.shape[1], across), axis=1)


def without_large_marks(spots: Spots) -> Spots:
    """Leave out mammals' prints, writing and scratches, with the specks that surround them."""
    wide = spots.widths > SETTINGS.widest_spot_mm
    keep = ~wide & (spots.lengths <= SETTINGS.longest_spot_mm)
    halos_mm = np.minimum(SETTINGS.halo * spots.lengths[wide], SETTINGS.widest_halo_mm)
    for near in KDTree(spots.centres).query_ball_point(spots.centres[wide], halos_mm):
        keep[near] = False
    return spots.take(keep)
