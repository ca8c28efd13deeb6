"""A grid from above, as inline SVG: heat, lines, holes and ranked spots, with axes in metres and feet.

This works out where things go, and ``plan.html`` draws them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from PIL import Image

from ichnos.flows.gpr.grids import Ends, corners
from ichnos.flows.gpr.locate import Mapped
from ichnos.kernels.gpr.records import Dig, NestMap, Spot
from ichnos.kernels.units import FOOT_M
from ichnos.reports.charts import round_ticks
from ichnos.reports.pages import render
from ichnos.reports.pictures import picture_uri

# From dry sand to dark plum. It darkens steadily, so it survives a grey printer and colour blindness.
_RAMP = np.array([(251, 247, 236), (252, 227, 160), (248, 168, 84), (222, 84, 56), (122, 22, 70)])
_PALEST = 0.3  # the peak of a grid that surely holds no nest, as a share of the ramp
_GAMMA = 0.55  # probabilities fall steeply, and would hide the lesser echoes
_HEAT_PIXELS = 240
_ALWAYS_SHOWN, _MOST_SHOWN, _WORTH_SHOWING = 3, 30, 0.2


@dataclass(frozen=True)
class Frame:
    """Turns the grid's metres into the picture's pixels, with y upwards."""

    low_m: np.ndarray
    high_m: np.ndarray
    scale: float
    margin: int

    @classmethod
    def round(cls, ends: Sequence[Ends], digs: Sequence[Dig], longest: int, margin: int) -> "Frame":
        low_m, high_m = corners([*ends, *((dig[:2], dig[:2]) for dig in digs)])
        span_m = high_m - low_m
        # A single line still needs some ground beside it.
        border_m = np.maximum(0.05 * span_m.max(), (0.25 * span_m.max() - span_m) / 2)
        return cls(low_m - border_m, high_m + border_m, longest / (span_m + 2 * border_m).max(), margin)

    def x(self, x_m: float) -> float:
        return round(float(self.margin + (x_m - self.low_m[0]) * self.scale), 1)

    def y(self, y_m: float) -> float:
        return round(float(self.margin + (self.high_m[1] - y_m) * self.scale), 1)

    def ticks(self, axis: int, unit_m: float) -> list[tuple[float, str]]:
        low, high, place = self.low_m[axis] / unit_m, self.high_m[axis] / unit_m, (self.x, self.y)[axis]
        ticks = [(place(tick * unit_m), f"{tick:.10g}") for tick, _ in round_ticks(low, high, most=7)]
        return ticks[::2] if len(ticks) > 1 and abs(ticks[1][0] - ticks[0][0]) < 20 else ticks


def shown_spots(spots: Sequence[Spot], most: int = _MOST_SHOWN) -> Sequence[Spot]:
    """The first few, and any others that may well be nests."""
    return spots[: min(max(_ALWAYS_SHOWN, sum(spot.probability >= _WORTH_SHOWING for spot in spots)), most)]


def heat_plan(mapped: Mapped, nest_map: NestMap, *, layer: int | None = None, small: bool = False) -> Markup:
    """The greatest likelihood at any depth, or that of one ``layer``. A ``small`` plan has no axes and one spot."""
    grid = mapped.grid
    frame = Frame.round(grid.ends, grid.digs, *((170, 2) if small else (380, 38)))
    return _drawn(
        frame,
        title=f"Heat map of grid {grid.label}",
        heat=_heat(frame, nest_map, layer),
        lines=() if small else grid.ends,
        digs=grid.digs,
        spots=mapped.spots[:1] if small else shown_spots(mapped.spots),
        next_line=None if small else mapped.next_line,
        axes=not small,
    )


def layout_plan(ends: Sequence[Ends], pixels: int = 860) -> Markup:
    """Lines alone, each numbered where it starts and with an arrow where it stops."""
    return _drawn(Frame.round(ends, (), pixels, 38), title="The layout of the lines", lines=ends, numbered=True)


def _drawn(frame: Frame, **given: object) -> Markup:
    nothing = {"heat": None, "digs": (), "spots": (), "next_line": None, "axes": True, "numbered": False}
    return Markup(render("plan.html", **nothing | given, frame=frame, foot_m=FOOT_M, heading=_heading))


def _heading(ends: Ends) -> float:
    (x0_m, y0_m), (x1_m, y1_m) = ends
    return round(-math.degrees(math.atan2(y1_m - y0_m, x1_m - x0_m)), 1)


def _heat(frame: Frame, nest_map: NestMap, layer: int | None) -> dict[str, object]:
    plane = nest_map.likelihood.max(axis=0) if layer is None else nest_map.likelihood[layer]
    shades = np.clip(plane[::-1] / (nest_map.likelihood.max() or 1), 0, 1)
    if not math.isnan(chance := nest_map.spots[0].probability):
        # Scaled to its own peak alone, an empty grid would glow as brightly as one with a nest.
        shades = shades**_GAMMA * (_PALEST + (1 - _PALEST) * chance)
    size = [max(1, round(side * _HEAT_PIXELS / max(shades.shape))) for side in shades.shape[::-1]]
    smooth = Image.fromarray(shades.astype(np.float32)).resize((size[0], size[1]), Image.Resampling.BICUBIC)
    stops = np.linspace(0, 1, len(_RAMP))
    colours = np.stack([np.interp(np.asarray(smooth), stops, channel) for channel in _RAMP.T], axis=-1)
    (left_m, right_m), (bottom_m, top_m) = _edges(nest_map.x_m, frame), _edges(nest_map.y_m, frame)
    return {
        "uri": picture_uri(colours.round().astype(np.uint8)),
        "box": (frame.x(left_m), frame.y(top_m), frame.x(right_m), frame.y(bottom_m)),
    }


def _edges(centres_m: np.ndarray, frame: Frame) -> tuple[float, float]:
    half_m = (centres_m[1] - centres_m[0]) / 2 if len(centres_m) > 1 else 10 / frame.scale
    return centres_m[0] - half_m, centres_m[-1] + half_m
