"""One line from the side, as inline SVG: its B-scan, its WORMs, and the spots that it passes."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from ichnos.flows.gpr.grids import Ends
from ichnos.flows.gpr.locate import Mapped
from ichnos.kernels.gpr.paper.view import LineView
from ichnos.reports.charts import round_ticks
from ichnos.reports.pages import render
from ichnos.reports.pictures import picture_uri
from ichnos.reports.plans import shown_spots

_WIDTH, _HEIGHT = 640, 260
# For no WORM, a background WORM and a nest WORM.
_COLOURS, _OPACITIES = np.array([(0, 0, 0), (60, 160, 240), (255, 120, 20)]), np.array([0, 0.35, 0.95])
_NEAR_M = 0.3  # a clutch this far aside still echoes on the line


def bscan_section(view: LineView, mapped: Mapped, ends: Ends, unit_m: float, *, worms: bool = True) -> Markup:
    """Axes are in units of ``unit_m`` metres. A spot is marked above the place where the line passes it."""
    # A soft clip keeps weak echoes visible beside strong ones.
    grey = 127.5 * (1 + np.tanh(view.bscan / (1.5 * view.bscan.std() or 1)))
    kinds = np.concatenate([[0], 1 + view.is_nest])[view.worm] * worms
    opacity = _OPACITIES[kinds, None]
    pixels = (grey[..., None] * (1 - opacity) + _COLOURS[kinds] * opacity).astype(np.uint8).transpose(1, 0, 2)
    length_m, depth_m = float(view.distance_m[-1]), float(view.time_ns[-1]) * mapped.speed_m_per_ns / 2

    def ticks(span_m: float, size: int) -> list[tuple[float, str]]:
        return [(round(tick * unit_m / span_m * size, 1), text) for tick, text in round_ticks(0, span_m / unit_m, 8)]

    return Markup(
        render(
            "bscan.html",
            uri=picture_uri(np.ascontiguousarray(pixels), 2000, lossless=True),
            size=(_WIDTH, _HEIGHT),
            x_ticks=ticks(length_m, _WIDTH),
            y_ticks=ticks(depth_m, _HEIGHT),
            unit="m" if unit_m == 1 else "ft",
            spots=[(rank, round(share * _WIDTH, 1)) for rank, share in _passed(mapped, ends)],
        )
    )


def passing(ends: Ends, x_m: float, y_m: float) -> tuple[float, float]:
    """Where a line comes nearest to a place, as a share of its length, and how near."""
    start_m, span_m = np.array(ends[0]), np.subtract(ends[1], ends[0])
    share = float(np.clip(((x_m, y_m) - start_m) @ span_m / (span_m @ span_m), 0, 1))
    return share, float(np.linalg.norm(start_m + share * span_m - (x_m, y_m)))


def _passed(mapped: Mapped, ends: Ends) -> Iterator[tuple[int, float]]:
    for rank, spot in enumerate(shown_spots(mapped.spots), 1):
        share, aside_m = passing(ends, spot.x_m, spot.y_m)
        if aside_m <= _NEAR_M:
            yield rank, share
