import numpy as np

from ichnos.kernels.compiled import compiled


def weighted_total(values, weights, scale):
    total = 0.0
    for k in range(len(values)):
        total += values[k] * weights[k] / scale
    return total


def test_a_compiled_loop_rounds_exactly_as_python_does():
    loop = compiled(weighted_total)
    for values, weights in np.random.default_rng(0).normal(size=(20, 2, 1000)):
        assert loop(values, weights, 3.0) == weighted_total(values, weights, 3.0)
