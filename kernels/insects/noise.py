"""Noise removal in the pixels: uneven light, the paper's grain, and ink that no insect left."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import median_filter, minimum_filter
from scipy.spatial import KDTree

from ichnos.kernels.insects.spots import Spots


@dataclass(frozen=True)
class NoiseSettings:
    smoothing_dpi: float = 900  # from here up, the smallest spot fills a 3 x 3 mean
    cell_mm: float = 1  # the paper's level is a median over five of these, far wider than a spot
    least_paper: float = 0.6  # of the brightest paper; darker ground is the ink pad or the scanner's lid
    deviations: float = 6  # of the grain; a card has some ten million chances to pass it
    least_contrast: float = 0.05  # of the paper's level, for scans so clean that only compression is left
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
    across, down = (max(round(SETTINGS.cell_mm * each / 25.4), 1) for each in dpi)
    paper = median_filter(np.asarray(Image.fromarray(grey).reduce((across, down))), 5, mode="nearest").astype(float)
    on_paper = minimum_filter(paper, 5) >= SETTINGS.least_paper * np.quantile(paper, 0.95)

    # Ink only darkens, so the brighter half of the pixels shows the grain alone.
    brighter = np.maximum(grey[::down, ::across] - paper, 0)[on_paper]
    grain = np.sqrt(2 * np.sum(brighter**2) / max(brighter.size, 1))
    margin = np.maximum(SETTINGS.deviations * grain, SETTINGS.least_contrast * paper)
    limits = np.where(on_paper, np.ceil(paper - margin).clip(0), 0).astype(np.uint8)
    ink = np.empty(grey.shape, bool)
    for row, limit in enumerate(limits):
        strip = np.s_[row * down : (row + 1) * down]
        np.less(grey[strip], limit.repeat(across)[: grey.shape[1]], out=ink[strip])
    return ink


def without_large_marks(spots: Spots) -> Spots:
    """Leave out mammals' prints, writing and scratches, with the specks that surround them."""
    wide = spots.widths > SETTINGS.widest_spot_mm
    keep = ~wide & (spots.lengths <= SETTINGS.longest_spot_mm)
    halos_mm = np.minimum(SETTINGS.halo * spots.lengths[wide], SETTINGS.widest_halo_mm)
    for near in KDTree(spots.centres).query_ball_point(spots.centres[wide], halos_mm):
        keep[near] = False
    return spots.take(keep)
