import numpy as np
import pytest

from ichnos.kernels.gpr.records import Line


@pytest.fixture(scope="session")
def echoes():
    """Lines over point targets (x, y, depth), with a direct wave and noise, from travel times alone."""

    def make(targets, ends, *, mhz=800, speed=0.12, samples=256, window_ns=25, spacing_m=0.01, seed=0):
        rng = np.random.default_rng(seed)
        time_ns = np.arange(samples) * window_ns / samples - 2000 / mhz

        def pulse(delay_ns):
            phase = (np.pi * mhz / 1000 * (time_ns - delay_ns)) ** 2
            return (1 - 2 * phase) * np.exp(-phase)

        lines = []
        for start, end in ends:
            places = np.linspace(start, end, round(np.hypot(*np.subtract(end, start)) / spacing_m) + 1)
            traces = 10 * pulse(0) + rng.normal(0, 0.1, (len(places), samples))
            for x, y, depth in targets:
                range_m = np.hypot(np.linalg.norm(places - (x, y), axis=1), depth)[:, None]
                traces += (depth / range_m) ** 6 * pulse(2 * range_m / speed)
            lines.append(Line(traces.astype(np.float32), window_ns / samples, start, end, mhz))
        return lines

    return make
