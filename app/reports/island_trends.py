"""An island's tracking index, survey by survey, as one small chart for each species."""

import math
from datetime import date

import numpy as np
import pandas as pd
from markupsafe import Markup

from ichnos.reports.card_figures import species_colour
from ichnos.reports.charts import Series, Tick, line_chart

_TOPS_PCT = (10, 25, 50, 100)
_LONGEST_TICK = 14


def trend_charts(rows: pd.DataFrame) -> list[tuple[str, Markup]]:
    """From one island's rows of the tally, a chart for each species that it has had, and always one for all rats.

    They share their axes. A bar spans one standard error each way; above a zero, it rises to the upper bound.
    """
    surveys = rows.drop_duplicates("survey")
    x, ticks = _time_axis(surveys["survey"].tolist(), surveys["date"].tolist())
    index, error = rows["index_pct"], rows["index_se_pct"].fillna(0)
    rows = rows.assign(low=index - error, high=(index + error).mask(index == 0, rows["upper_pct"]))
    top = next((top for top in _TOPS_PCT if not rows["high"].max() > top), 100)
    margin = (x[-1] - x[0]) * 0.08 or 1
    charts = []
    for number, (species, own) in enumerate(rows.groupby("species", sort=False)):
        if number and not own["tracked"].any():
            continue
        tips = [f"{name}: {value:.2f}%" for name, value in zip(own["survey"], own["index_pct"], strict=True)]
        values = [own[name].tolist() for name in ("index_pct", "low", "high")]
        series = Series("", x, values[0], values[1], values[2], colour=species_colour(str(species)), tips=tips)
        name = own["common_name"].iloc[0]
        chart = line_chart(
            [series],
            title=f"Tracking index of {name}",
            x_range=(x[0] - margin, x[-1] + margin),
            y_range=(0, top),
            x_ticks=ticks,
            y_unit="%",
            size=(250, 150),
        )
        charts.append((name, chart))
    return charts


def _time_axis(names: list[str], dates: list[str]) -> tuple[list[float], list[Tick]]:
    """True to the calendar if every survey is dated; otherwise evenly spaced."""
    if all(dates):
        days = [date.fromisoformat(day) for day in dates]
        x = [float(day.toordinal()) for day in days]
        labels = [f"{day:%b %Y}" if x[-1] - x[0] > 90 else f"{day.day} {day:%b}" for day in days]
    else:
        x = [float(place) for place in range(len(names))]
        labels = [name if len(name) <= _LONGEST_TICK else name[: _LONGEST_TICK - 1] + "…" for name in names]
    middle = int(np.abs(np.array(x) - (x[0] + x[-1]) / 2).argmin())
    roomy = all(dates) and math.isclose(x[middle] - x[0], (x[-1] - x[0]) / 2, rel_tol=0.3)
    return x, [(x[at], labels[at]) for at in sorted({0, middle * roomy, len(x) - 1})]
