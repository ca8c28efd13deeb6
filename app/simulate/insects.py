"""Simulated insect cards, with the true box of every segment."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ichnos.simulate.canvas import Canvas, Colour
from ichnos.simulate.cards import save_scan, scatter_grit

# The fore, mid and hind foot, in segment lengths: the middle's (out, ahead), its bearing in degrees, and its length.
_FEET = ((-0.02, 0.38, -20, 0.22), (0.27, -0.02, 80, 0.22), (-0.06, -0.37, 165, 0.26))


@dataclass(frozen=True)
class InsectStyle:
    """The insect and its card. ``stride``, ``straddle`` and ``spot_radius`` are in segment lengths."""

    segment_mm: float = 6
    stride: float = 2
    straddle: float = 2.1
    spot_radius: float = 0.014
    missing_spots: float = 0.1
    heading_rad: float = 0  # from straight up the card
    size_mm: tuple[float, float] = (40, 80)
    dpi: float = 600
    ink: Colour = (25, 25, 25)
    paper: Colour = (232, 232, 232)
    grit_per_dm2: float = 30
    drags_per_stride: float = 0.4


COCKROACH = InsectStyle()


class SimulatedInsectCard(NamedTuple):
    pixels: np.ndarray  # uint8 [row, column, RGB]
    dpi: float
    boxes_mm: np.ndarray  # [segment, (x0, y0, x1, y1)]

    def save(self, path: Path) -> None:
        save_scan(self.pixels, self.dpi, path)


def simulate_insect_card(seed: int = 0, style: InsectStyle = COCKROACH) -> SimulatedInsectCard:
    """One insect's walk through the card's middle, with grit, and drag marks from its abdomen."""
    random = np.random.default_rng(seed)
    canvas = Canvas(style.size_mm, style.dpi, random)
    # Places are complex numbers, x + iy, so that a product turns them.
    middle, forward = complex(*style.size_mm) / 2, -1j * np.exp(1j * style.heading_rad)
    half_mm, phase = abs(middle), random.uniform(0, 2 * np.pi)
    boxes = []
    for step, along_mm in enumerate(np.arange(-half_mm, half_mm, style.stride * style.segment_mm / 2)):
        weave = along_mm / (5 * style.segment_mm) + phase
        body = middle + forward * (along_mm + 0.5j * style.segment_mm * np.sin(weave))
        ahead = style.segment_mm * forward * np.exp(0.1j * np.cos(weave))
        out = 1j * ahead * (-1) ** step
        centre = body + out * style.straddle / 2 + ahead * complex(*random.normal(0, 0.04, 2))
        if min(centre.real, centre.imag, (2 * middle - centre).real, (2 * middle - centre).imag) < style.segment_mm:
            continue
        boxes.append(_segment(canvas, style, centre, out, ahead))
        if random.random() < style.drags_per_stride / 2:
            for spot in body + ahead * np.arange(random.integers(4, 14)) * 0.055:
                _spot(canvas, style, spot, 0.45)
    scatter_grit(canvas, style.grit_per_dm2, 0.06)
    return SimulatedInsectCard(canvas.scan(style.ink, style.paper), style.dpi, np.array(boxes).reshape(-1, 4))


def _segment(canvas: Canvas, style: InsectStyle, centre: complex, out: complex, ahead: complex) -> list[float]:
    random, boxes = canvas.random, []
    for foot_out, foot_ahead, bearing_deg, length in _FEET:
        middle = centre + out * random.normal(foot_out, 0.05) + ahead * random.normal(foot_ahead, 0.04)
        bearing, darkness = np.radians(random.normal(bearing_deg, 12)), random.uniform(0.5, 0.95)
        spots = middle + (out * np.sin(bearing) + ahead * np.cos(bearing)) * length * np.linspace(-0.5, 0.5, 5)
        kept = random.random(len(spots)) >= style.missing_spots
        kept[random.integers(len(spots))] = True
        boxes += [_spot(canvas, style, spot, darkness) for spot in spots[kept]]
    return [*np.min(boxes, axis=0)[:2], *np.max(boxes, axis=0)[2:]]


def _spot(canvas: Canvas, style: InsectStyle, place: complex, darkness: float) -> list[float]:
    random = canvas.random
    x_mm, y_mm = random.normal([place.real, place.imag], 0.008 * style.segment_mm)
    radius_mm = style.spot_radius * style.segment_mm * random.lognormal(0, 0.2)
    canvas.dab(x_mm, y_mm, (1.15 * radius_mm, radius_mm / 1.15), random.uniform(0, np.pi), darkness)
    return [x_mm - radius_mm, y_mm - radius_mm, x_mm + radius_mm, y_mm + radius_mm]
