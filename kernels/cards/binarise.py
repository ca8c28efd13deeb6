"""Locally adaptive binarisation: the paper's level and an ink threshold for every square millimetre."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards.records import Adjustment
from ichnos.kernels.errors import CannotFitError


@dataclass(frozen=True)
class BinariseSettings:
    cell_mm: float = 1.0
    """About a mouse's toe, so that a threshold follows one print's ink and a stain's outline."""
    cell_samples: int = 5
    """A cell's levels come from at least this many rows and columns, which no pad can fall between."""
    paper_reach: int = 9
    """In cells. Anything dark that holds a square of twice this is background: no pad is so large."""
    stain_reach: int = 2
    stain_contrast: float = 0.2
    """A patch wider than a toe and paler than this is a water stain, and counts as paper."""
    least_contrast: float = 0.14
    """Ink darkens its paper by at least this share. Creases and the rims of stains mostly do not."""
    most_contrast: float = 0.31
    """The threshold never asks for more, so that a faint toe survives beside heavy ink."""
    edge_share: float = 0.45
    """Between those limits, an outline lies at this share of the darkest ink nearby."""
    grain_factor: float = 2.3
    """Ink must be this many times darker than the darkest grain of a typical cell."""
    most_grain: float = 0.45
    """But never darker than this share of the paper, or dirt everywhere would hide everything."""
    full_contrast: float = 0.8
    least_strength: float = 0.5
    """The contrasts above suit a scan whose darkest ink has the first. A paler scan scales them, down to the second."""
    ink_pad_mm2: float = 13_000.0
    """No ink pad is larger, so the darkest level beyond this area is the card's, even if a white lid is brighter."""
    covered_level: float = 0.42
    """Background this dark, against the card, is ink pad, mud or a black lid, and is not searched."""
    black_level: float = 0.25
    """Against the scan's brightest. Even brown card is lighter."""
    dim_level: float = 0.75
    """Thresholds are set as if paper were at least this bright. Texture on dim background is then not ink."""
    step_level: float = 0.62
    """Where the background falls this far within two cells lies the ragged edge of the ink pad or the card."""
    darkest_paper: int = 60
    """A scan with nothing brighter than this shows no card."""
    most_runs: int = 1_500_000
    """Fifty times what a heavily overprinted card has."""


SETTINGS = BinariseSettings()


class Ink(NamedTuple):
    """``runs`` has row, start, stop and summed grey, and ``paper`` a level for each cell.

    ``strength`` is 1 unless the whole scan is pale. ``covered`` is the share of it too dark to show a print, and
    ``grain`` the contrast below which ink is lost in the paper's texture.
    """

    runs: np.ndarray
    paper: np.ndarray
    cell_mm: tuple[float, float]
    strength: float
    covered: float
    grain: float


def binarise(grey: np.ndarray, pixel_mm: tuple[float, float], adjustments: Sequence[Adjustment] = ()) -> Ink:
    """Find the runs of pixels that are darker than the paper around them."""
    from ichnos.kernels.cards.pixel_loops import cell_levels, ink_runs

    across, down = (max(1, round(SETTINGS.cell_mm / size)) for size in pixel_mm)
    cell_mm = (across * pixel_mm[0], down * pixel_mm[1])
    means, darkest = cell_levels(grey, down, across, max(1, min(down, across) // SETTINGS.cell_samples))
    wide = _closing(means, SETTINGS.paper_reach)
    brightest = _quantile(wide, 0.9)
    if brightest < SETTINGS.darkest_paper:
        raise CannotFitError("the scan is dark all over, so no print could show; look at the card itself")
    bright = _quantile(wide, min(SETTINGS.ink_pad_mm2 / (wide.size * cell_mm[0] * cell_mm[1]), 0.5))
    if bright < SETTINGS.darkest_paper:
        bright = brightest
    strength = min(max((1 - int(darkest.min()) / bright) / SETTINGS.full_contrast, SETTINGS.least_strength), 1.0)
    paper = _paper(means, wide, strength)
    covered = wide < int(SETTINGS.covered_level * bright)
    on_edge = _spread(wide, 2, np.minimum) < np.float32(SETTINGS.step_level**strength) * _spread(wide, 2, np.maximum)
    grain = SETTINGS.grain_factor * _quantile(means - darkest, 0.5)

    level = paper.astype(np.float32)
    drop = SETTINGS.edge_share * (level - _spread(darkest, 1, np.minimum))
    drop = np.minimum(drop, SETTINGS.most_contrast * strength * level)
    drop = np.maximum(drop, SETTINGS.least_contrast * strength * np.maximum(level, SETTINGS.dim_level * bright))
    drop = np.maximum(drop, min(grain, SETTINGS.most_grain * bright))
    for area in adjustments:
        columns = slice(max(0, int(area.x0_mm / cell_mm[0])), max(0, int(area.x1_mm / cell_mm[0]) + 1))
        rows = slice(max(0, int(area.y0_mm / cell_mm[1])), max(0, int(area.y1_mm / cell_mm[1]) + 1))
        drop[rows, columns] /= area.sensitivity
    thresholds = np.maximum(level - drop, 0).astype(np.uint8)
    thresholds *= (darkest < thresholds) & ~(covered | on_edge)

    room = min(SETTINGS.most_runs, np.count_nonzero(thresholds) * down * (across + 1) // 2) + grey.shape[1]
    runs = np.empty((room, 4), np.int32)
    count = ink_runs(grey, thresholds, down, across, runs)
    if count < 0:
        raise CannotFitError("the scan is speckled all over; scan it again in grey or colour, without dithering")
    dark = np.count_nonzero(covered | (wide < int(SETTINGS.black_level * brightest))) / wide.size
    return Ink(runs[:count], paper, cell_mm, strength, dark, grain / bright)


def _paper(means: np.ndarray, wide: np.ndarray, strength: float) -> np.ndarray:
    """The level that each cell would have without prints. At a stain's outline it is the stain's."""
    narrow = _closing(means, SETTINGS.stain_reach)
    stained = narrow > np.float32(1 - SETTINGS.stain_contrast * strength) * wide
    return _spread(np.where(stained, narrow, wide), 1, np.minimum)


def _quantile(cells: np.ndarray, share: float) -> int:
    sample = np.sort(cells[::3, ::3], axis=None, kind="stable")
    return int(sample[int(share * len(sample))])


def _closing(cells: np.ndarray, reach: int) -> np.ndarray:
    return _spread(_spread(cells, reach, np.maximum), reach, np.minimum)


def _spread(cells: np.ndarray, reach: int, pick: np.ufunc) -> np.ndarray:
    """The extreme over a square window, by doubling: ten times as fast as scipy's filters on so small a grid."""
    height, width = cells.shape
    stride = width + 2 * reach
    padded = np.full((height + 2 * reach + 1, stride), 255 * (pick is np.minimum), np.uint8)
    padded[reach : reach + height, reach : reach + width] = cells
    flat = padded.ravel()
    for unit in (1, stride):
        span = 1
        while span <= 2 * reach:
            step = min(span, 2 * reach + 1 - span)
            flat = pick(flat[: -step * unit], flat[step * unit :])
            span += step
    return flat[: height * stride].reshape(height, stride)[:, :width].copy()
