"""Line charts as inline SVG. This works out where things go, and ``chart.html`` draws them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ichnos.reports.pages import render

# Okabe and Ito's palette, which stays distinct to colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 14, 10, 24  # Margins round the plot, in the chart's pixels.
_TITLE = 16  # More margin, for an axis that has a title.

Tick = tuple[float, str]


class Series(NamedTuple):
    """A NaN in ``y`` breaks the line. ``low`` and ``high`` end each point's error bar, and ``tips`` show on hover."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    colour: str = ""
    dashed: bool = False
    dots: bool = True
    tips: Sequence[str] = ()


def line_chart(
    series: Sequence[Series],
    *,
    title: str,
    x_title: str = "",
    y_title: str = "",
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
    x_ticks: Sequence[Tick] | None = None,
    y_unit: str = "",
    size: tuple[int, int] = (460, 280),
) -> Markup:
    """``title`` is for screen readers. Named series get a legend, if there are several."""
    width, height = size
    left, bottom = _LEFT + _TITLE * bool(y_title), height - _BOTTOM - _TITLE * bool(x_title)
    x_range = x_range or _span([x for each in series for x in each.x])
    y_range = y_range or _span([0, *(y for each in series for y in (*each.y, *each.low, *each.high))])
    across, up = _scale(x_range, left, width - _RIGHT), _scale(y_range, bottom, _TOP)
    drawn = [
        {
            "series": each,
            "colour": each.colour or COLOURS[number % len(COLOURS)],
            "path": _path([(across(x), up(y)) for x, y in zip(each.x, each.y, strict=True)]),
            "dots": [
                (across(x), up(y), each.tips[i] if len(each.tips) else "")
                for i, (x, y) in enumerate(zip(each.x, each.y, strict=True))
                if each.dots and math.isfinite(y)
            ],
            "bars": [
                (across(x), up(low), up(high))
                for x, low, high in zip(each.x, each.low, each.high, strict=False)
                if high > low
            ],
        }
        for number, each in enumerate(series)
    ]
    return Markup(
        render(
            "chart.html",
            title=title,
            x_title=x_title,
            y_title=y_title,
            width=width,
            height=height,
            box=(left, _TOP, width - _RIGHT, bottom),
            x_ticks=[(across(x), text) for x, text in (round_ticks(*x_range) if x_ticks is None else x_ticks)],
            y_ticks=[(up(y), text + y_unit) for y, text in round_ticks(*y_range)],
            drawn=drawn,
            legend=[each for each, own in zip(drawn, series, strict=True) if own.name],
        )
    )


def round_ticks(low: float, high: float, most: int = 5) -> list[Tick]:
    """Round values from ``low`` to ``high``, in at most ``most`` steps.

    >>> [text for _, text in round_ticks(0, 100)]
    ['0', '20', '40', '60', '80', '100']
    """
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if (high - low) / (power * factor) <= most + 1e-9)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(n * step, f"{n * step:g}") for n in steps]


def _span(values: list[float]) -> tuple[float, float]:
    finite = [value for value in values if math.isfinite(value)] or [0]
    return min(finite), max(finite) if max(finite) > min(finite) else min(finite) + 1


def _scale(span: tuple[float, float], start: float, end: float) -> Callable[[float], float]:
    low, high = span
    return lambda value: round(start + (min(max(value, low), high) - low) / (high - low) * (end - start), 1)


def _path(points: list[tuple[float, float]]) -> str:
    steps, pen = [], "M"
    for x, y in points:
        if math.isfinite(y):
            steps.append(f"{pen}{x:g} {y:g}")
        pen = "L" if math.isfinite(y) else "M"
    return "".join(steps)
