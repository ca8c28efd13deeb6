"""Cutting merged ink into lobes, and telling lobes from lines.

A region is covered with inscribed discs, widest first, and its ink is shared among them. Unlike a watershed, this parts
pads that overlap too far to leave a neck.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class LobeSettings:
    halve_below_mm: float = 0.11
    """Pixels finer than this are paired, which closes the pinholes of dry ink and quarters the work."""
    least_radius_mm: float = 0.22
    """Ragged edges make smaller discs."""
    apart: float = 1.0
    jut: float = 1.85
    """A lobe's centre and far rim lie at least these many radii from the centre of any wider lobe."""
    chain: int = 5
    """A line is at least this many discs of one width with no neck between. A foot's merged pads are fewer."""
    chained_share: float = 0.35
    bend: float = 1.5
    """Where this share of a region's discs are chained, any up to this much wider are the line's bends and ends."""
    even_discs: int = 7
    even_spread: float = 0.03
    most_even_spread: float = 0.3
    """A letter is also this many discs whose radii vary by under this share for each disc, up to the last."""
    hairline_mm: float = 1.0
    """In a region too long to be a pad, anything narrower than this is line."""
    widest_line_mm: float = 3.0
    """A marker pen, or a rat's tail."""


SETTINGS = LobeSettings()


class Lobes(NamedTuple):
    """The moments of the pieces of every region that was cut, on a lattice of ``point_mm``.

    A region's lines together make one piece. ``lines_only`` lists the regions that are all line, which are not cut.
    """

    moments: np.ndarray
    point_mm: tuple[float, float]
    regions: np.ndarray
    is_line: np.ndarray
    lines_only: np.ndarray


def cut_lobes(
    grey: np.ndarray,
    pixel_mm: tuple[float, float],
    runs: np.ndarray,
    labels: np.ndarray,
    merged: np.ndarray,
    long: np.ndarray,
) -> Lobes:
    """``labels`` gives each run's region. ``merged`` marks the regions to cut, and ``long`` those unlike any pad."""
    from ichnos.kernels.cards import lobe_loops as loops

    shift = int(max(pixel_mm) < SETTINGS.halve_below_mm)
    point_mm = (pixel_mm[0] * 2**shift, pixel_mm[1] * 2**shift)
    stride, aspect = (grey.shape[1] >> shift) + 3, pixel_mm[0] / pixel_mm[1]
    canvas = np.zeros(((grey.shape[0] >> shift) + 3) * stride, np.uint8)
    keys = loops.sort_keys(loops.paint(runs, labels, merged, shift, stride, canvas), len(merged))
    canvas[:] = 0
    loops.chamfer(keys, stride, aspect, canvas)
    centres = np.sort(loops.ridge(keys, stride, canvas, loops.DEPTH_UNITS * SETTINGS.least_radius_mm / point_mm[1]))
    discs = loops.choose_discs(centres, stride, aspect, canvas, SETTINGS.apart, SETTINGS.jut)

    region = discs[:, 0].astype(int)
    chained = loops.chain_lengths(discs, stride, aspect, canvas) >= SETTINGS.chain
    in_line = _in_line(region, 2 * discs[:, 3] * point_mm[1], chained, long[region])
    count, lined = np.bincount(region)[region], np.bincount(region, in_line)[region]
    cut = (count > 1) & (lined < count)
    moments = loops.lobe_moments(keys, discs[cut], stride, aspect, grey, shift)

    lines_only, region, in_line = region[lined == count], region[cut], in_line[cut]
    firsts = np.flatnonzero(np.diff(region[in_line], prepend=-1))
    moments = np.concatenate([moments[~in_line], np.add.reduceat(moments[in_line], firsts)])
    regions = np.concatenate([region[~in_line], region[in_line][firsts]])
    return Lobes(moments, point_mm, regions, np.arange(len(regions)) >= len(regions) - len(firsts), lines_only)


def _in_line(region: np.ndarray, width_mm: np.ndarray, chained: np.ndarray, long: np.ndarray) -> np.ndarray:
    """Which discs are pieces of writing, creases and tail drags."""

    def total(values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(region, values)[region]

    narrow = width_mm < SETTINGS.widest_line_mm
    chained = chained & narrow
    count, links = total(), total(chained)
    bend = (links >= SETTINGS.chained_share * count) & (width_mm * links < SETTINGS.bend * total(chained * width_mm))
    variance = total(width_mm**2) * count / total(width_mm) ** 2 - 1
    spread = np.minimum(SETTINGS.even_spread * count, SETTINGS.most_even_spread)
    even = narrow & (count >= SETTINGS.even_discs) & (variance < spread**2)
    return chained | bend | even | (long & (width_mm < SETTINGS.hairline_mm))
