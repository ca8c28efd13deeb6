import numpy as np
import pytest

from ichnos.kernels.gpr.records import Line
from ichnos.storage.models import starter_model


@pytest.fixture(scope="session")
def starter():
    return starter_model().parts["default"]


@pytest.fixture(scope="session")
def draw():
    """Lines over point objects (x, y, depth), drawn from the textbook formula and not by the simulator."""

    def lines(layout, points, speed=0.1, mhz=800, lag_m=0.0, step_m=0.02, noise=0.05):
        rng, period = np.random.default_rng(0), 1000 / mhz
        times = np.arange(200) * period / 10 - 2 * period

        def ricker(delays):
            square = (np.pi * (times - delays[:, None]) / period) ** 2
            return (1 - 2 * square) * np.exp(-square)

        drawn = []
        for start, end in layout:
            span = np.subtract(end, start)
            length = np.hypot(*span)
            places = np.linspace(start, end, round(length / step_m) + 1) + lag_m * span / length
            samples = 10 * ricker(np.zeros(len(places))) + rng.normal(0, noise, (len(places), len(times)))
            for x, y, depth in points:
                ranges = np.sqrt(((places - (x, y)) ** 2).sum(axis=1) + depth**2)
                samples -= (depth / ranges[:, None]) ** 3 * ricker(2 * ranges / speed)
            drawn.append(Line(samples.astype(np.float32), period / 10, start, end, mhz))
        return drawn

    return lines
