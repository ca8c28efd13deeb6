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
    paper_reach: int = 9
    """In cells. Anything dark that holds a square of twice this is background: no pad is so large."""
    stain_reach: int = 2
    stain_contrast: float = 0.2
    """A patch wider than a toe and paler than this is a water stain, and counts as paper."""
    least_contrast: float = 0.14
    """Ink darkens its paper by at least this share. Creases and the rims of stains mostly do not."""
    most_contrast: float = 0.28
    """The threshold never asks for more, so that a faint toe survives beside heavy ink."""
    edge_share: float = 0.45
    """Between those limits, an outline lies at this share of the darkest ink nearby."""
    grain_factor: float = 2.0
    """Ink must be this many times darker than the darkest grain of a typical cell."""
    covered_level: float = 0.42
    """Background this dark, against the card's paper, is ink pad, mud or scanner lid, and can show no print."""
    darkest_paper: int = 45
    """A scan with nothing brighter than this shows no card."""
    most_runs: int = 1_500_000
    """Fifty times what a heavily overprinted card has."""


SETTINGS = BinariseSettings()


class Ink(NamedTuple):
    """``runs`` has row, start, stop and summed grey. ``paper`` and ``covered`` have a value for each cell."""

    runs: np.ndarray
    paper: np.ndarray
    covered: np.ndarray
    cell_mm: tuple[float, float]


def binarise(grey: np.ndarray, pixel_mm: tuple[float, float], adjustments: Sequence[Adjustment] = ()) -> Ink:
    """Find the runs of pixels that are darker than the paper around them."""
    from ichnos.kernels.cards.pixel_loops import cell_levels, ink_runs

    across, down = (max(1, round(SETTINGS.cell_mm / size)) for size in pixel_mm)
    cell_mm = (across * pixel_mm[0], down * pixel_mm[1])
    means, darkest = cell_levels(grey, down, across)
    paper, covered = _background(means)

    grain = np.median((means - darkest)[::3, ::3])
    level = paper.astype(np.float32)
    drop = SETTINGS.edge_share * (level - _spread(darkest, 1, np.minimum))
    drop = np.maximum(np.minimum(drop, SETTINGS.most_contrast * level), SETTINGS.least_contrast * level)
    drop = np.maximum(drop, np.float32(SETTINGS.grain_factor * grain))
    for area in adjustments:
        columns = slice(max(0, int(area.x0_mm / cell_mm[0])), max(0, int(area.x1_mm / cell_mm[0]) + 1))
        rows = slice(max(0, int(area.y0_mm / cell_mm[1])), max(0, int(area.y1_mm / cell_mm[1]) + 1))
        drop[rows, columns] /= area.sensitivity
    thresholds = np.maximum(level - drop, 0).astype(np.uint8)
    thresholds *= (darkest < thresholds) & ~covered

    room = min(SETTINGS.most_runs, np.count_nonzero(thresholds) * down * (across + 1) // 2) + grey.shape[1]
    runs = np.empty((room, 4), np.int32)
    count = ink_runs(grey, thresholds, down, across, runs)
    if count < 0:
        raise CannotFitError("the scan is speckled all over; scan it again in grey or colour, without dithering")
    return Ink(runs[:count], paper, covered, cell_mm)


def _background(means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The level that each cell would have without prints, and the cells too dark to show any."""
    wide, narrow = (_closing(means, reach) for reach in (SETTINGS.paper_reach, SETTINGS.stain_reach))
    paper = np.where(narrow > np.float32(1 - SETTINGS.stain_contrast) * wide, narrow, wide)
    sample = np.sort(wide[::4, ::4], axis=None)
    bright = int(sample[int(0.9 * len(sample))])
    if bright < SETTINGS.darkest_paper:
        raise CannotFitError("the scan is dark all over, so no print could show; look at the card itself")
    covered = _spread(wide, 2, np.minimum) < int(SETTINGS.covered_level * bright)
    return _spread(paper, 1, np.minimum), covered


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
    return flat[: height * stride].reshape(height, stride)[:, :width]
