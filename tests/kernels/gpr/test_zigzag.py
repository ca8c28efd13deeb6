from dataclasses import replace

import numpy as np
import pytest

from ichnos.kernels.gpr.zigzag import seems_zigzagged
from ichnos.simulate.beach import grid_layout, simulate_grid


@pytest.fixture(scope="module", params=[True, False], ids=["walked in zigzag", "walked one way"])
def lines(request):
    return simulate_grid(4, layout=grid_layout(zigzag=request.param)).lines


def test_only_a_grid_with_every_second_line_reversed_is_suspected(lines):
    assert not seems_zigzagged(lines)
    assert seems_zigzagged([replace(line, samples=line.samples[:: (-1) ** k]) for k, line in enumerate(lines)])


def test_lines_that_show_nothing_are_not_suspected(lines):
    rng = np.random.default_rng(0)
    for samples in (np.zeros, lambda shape: rng.normal(size=shape), lambda _: rng.normal(size=(2, 8))):
        assert not seems_zigzagged([replace(line, samples=samples(line.samples.shape).astype("f4")) for line in lines])
