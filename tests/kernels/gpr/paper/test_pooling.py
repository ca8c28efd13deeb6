import numpy as np
import pytest

from ichnos.kernels.gpr.paper.pooling import Kernels, Pool
from ichnos.kernels.gpr.paper.spots import ranked_spots
from ichnos.kernels.gpr.paper.survey import Survey


def one_worm(points_m):
    return Survey(
        scale=np.array([1.25, 0.12, 1]),
        band_m=np.array([0.2, 0.8]),
        ends_m=np.array([[[0.0, 0.0], [2.0, 0.0]]]),
        worm_line=np.zeros(1, np.int32),
        features=np.zeros((1, 11), np.float32),
        bounds=np.array([0, len(points_m)], np.int32),
        points_m=np.array(points_m, np.float32),
    )


@pytest.mark.parametrize("kernels", [Kernels(), Kernels(flatness=1.3, radius_m=0.04, hyperbola_wavelengths=0.2)])
def test_a_vote_is_the_gaussian_of_the_orthogonal_distance_found_by_search(kernels):
    votes, rows_m = Pool(one_worm([(1.02, 0.6)]))._votes(np.ones(1), kernels)
    aside_m = np.linspace(-1, 1, 4001)
    curves_m = np.hypot(rows_m[:, None] + kernels.radius_m, aside_m / kernels.flatness) - kernels.radius_m
    for column in range(14, 28):
        distance_m = np.hypot(0.05 * column + aside_m - 1.02, curves_m - 0.6).min(axis=1)
        expected = np.exp(-0.5 * (distance_m / (kernels.hyperbola_wavelengths * 0.15)) ** 2)
        np.testing.assert_allclose(votes[column], expected, atol=0.05)


def test_a_hyperbola_focuses_at_its_top_and_weights_scale_the_map():
    along_m = np.linspace(0.8, 1.6, 21)
    pool = Pool(one_worm(np.column_stack([along_m, np.hypot(0.55, along_m - 1.2) - 0.1])))
    likelihood = pool.likelihood(np.ones(1), Kernels(across_m=0.1))
    assert ranked_spots(likelihood, pool.depth_m, pool.y_m, pool.x_m)[0][:3] == pytest.approx((1.2, 0, 0.45), abs=0.02)
    np.testing.assert_allclose(pool.likelihood(np.full(1, 4), Kernels(across_m=0.1)), 4 * likelihood, rtol=1e-5)


def test_peaks_are_found_between_cells_and_rank_before_any_slope():
    axis = np.arange(50) * 0.05
    depth, y, x = np.meshgrid(axis[:20], axis, axis, indexing="ij")
    peaks = [(0.62, 0.71, 0.33, 9), (2.03, 1.88, 0.52, 1)]
    volume = sum(top * np.exp(-((x - a) ** 2 + (y - b) ** 2 + (depth - c) ** 2) / 0.2) for a, b, c, top in peaks)
    spots = ranked_spots(volume, axis[:20], axis, axis)
    np.testing.assert_allclose([spot[:4] for spot in spots[:2]], peaks, rtol=0.01)
    assert len(spots) == 20
    assert [spot.score for spot in spots] == sorted((spot.score for spot in spots), reverse=True)
