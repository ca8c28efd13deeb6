import pytest

from ichnos.flows.gpr.geometry import check_grid, check_hole
from ichnos.storage.errors import InputError


def lines(count=1, width_m=1.0, height_m=0.0, traces=10, samples=100):
    return [{"x0_m": 0, "y0_m": 0, "x1_m": width_m, "y1_m": height_m, "traces": traces, "samples": samples}] * count


@pytest.mark.parametrize(
    ("at_limit", "past_it", "cause"),
    [
        (lines(width_m=1000), lines(width_m=1001), "1,000 m a side"),
        (lines(width_m=100, height_m=100), lines(width_m=100, height_m=100.1), "10,000 m²"),
        (lines(2000), lines(2001), "2,000 lines"),
        (lines(10, traces=100_000, samples=1000), lines(10, traces=100_001, samples=1000), "1,000,000,000 samples"),
    ],
    ids=["side", "area", "lines", "samples"],
)
def test_a_grid_may_reach_each_limit_but_not_pass_it(at_limit, past_it, cause):
    check_grid(at_limit)
    with pytest.raises(InputError, match=cause):
        check_grid(past_it)


def test_a_hole_may_lie_a_metre_outside_the_lines():
    ends = [((0, 0), (2, 2))]
    check_hole(3, -1, ends)
    with pytest.raises(InputError, match="outside the grid"):
        check_hole(3.01, -1, ends)
