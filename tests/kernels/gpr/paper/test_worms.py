import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from ichnos.kernels.gpr.paper.worms import Feature, extract_worms

scipy_worms = runpy.run_path(str(Path(__file__).with_name("scipy_worms.py")))["scipy_worms"]


def speckle(seed):
    return ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(200, 90)), (4, 1.5)).astype(np.float32)


def test_the_eleven_features_of_a_worm_worked_by_hand():
    bscan = np.zeros((8, 20), np.float32)
    bscan[[1, 2, 3, 4, 5], [10, 9, 8, 9, 10]] = -2
    worms = extract_worms(bscan, min_pixels=5)
    assert worms.first_trace.tolist() == [1]
    assert worms.rows.tolist() == [10, 9, 8, 9, 10]
    np.testing.assert_allclose(worms.features, [[5, 9.2, 0.6, 0.8, 0.4, 10, 8, 4, 1.25, -(32**0.5), 0.8]], rtol=1e-6)


@pytest.mark.parametrize(("seed", "half_window", "min_pixels"), [(0, 4, 11), (1, 2, 2), (2, 7, 5)])
def test_worms_match_a_sliding_window_and_flood_fill_in_scipy(seed, half_window, min_pixels):
    worms = extract_worms(speckle(seed), half_window, min_pixels)
    trace, row, features = scipy_worms(speckle(seed), half_window, min_pixels)
    assert len(features) > 50
    np.testing.assert_allclose(worms.features, features[np.lexsort((row, trace))], rtol=1e-4, atol=1e-6)


def test_worms_ignore_each_traces_gain():
    gains = 2.0 ** np.random.default_rng(0).integers(-8, 8, (200, 1))
    plain, gained = (extract_worms(bscan).features for bscan in (speckle(0), speckle(0) * gains))
    np.testing.assert_array_equal(*(np.delete(table, Feature.AMPLITUDE, axis=1) for table in (plain, gained)))


def test_a_bowl_has_no_rise():
    bscan = np.zeros((21, 30), np.float32)
    bscan[np.arange(21), 20 - abs(np.arange(21) - 10)] = 1
    (features,) = extract_worms(bscan).features
    assert features[Feature.RISE] == 0
    assert features[Feature.MEAN_DEVIATION] == -features[Feature.DEVIATION] < 0


@pytest.mark.parametrize("shape", [(40, 40), (1, 40), (40, 3), (0, 0)])
def test_a_flat_bscan_has_no_worms(shape):
    assert extract_worms(np.ones(shape)).features.shape == (0, 11)
