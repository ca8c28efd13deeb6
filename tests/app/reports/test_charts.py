import math
from xml.etree import ElementTree

from ichnos.reports.charts import Series, line_chart, round_ticks


def test_a_missing_value_breaks_the_line_and_is_not_drawn_as_zero():
    chart = line_chart([Series("<a>", [0, 1, 2, 3], [10, math.nan, 0, 5])], title='"x"', y_range=(0, 10))
    svg = ElementTree.fromstring(chart)
    assert svg.get("aria-label") == '"x"'
    top, bottom, middle = (float(dot.get("cy")) for dot in svg.iter("circle"))
    assert middle == (top + bottom) / 2 > top
    assert svg.find(".//path[@class='trace']").get("d").count("M") == 2


def test_ticks_are_round():
    assert [text for _, text in round_ticks(0.13, 0.92)] == ["0.2", "0.4", "0.6", "0.8"]
