import numpy as np
import pytest
from scipy import ndimage

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.insects.abutaleb import threshold_abutaleb
from ichnos.kernels.insects.art2 import cluster_art2
from ichnos.kernels.insects.spot_loops import neighbourhood_mean
from ichnos.kernels.insects.spots import find_spots
from ichnos.kernels.insects.vigilance import distance_histogram, second_peak_mm


@pytest.mark.parametrize("seed", range(3))
def test_abutalebs_pair_maximises_the_sum_of_the_two_entropies(seed):
    histogram = np.random.default_rng(seed).integers(1, 9, (7, 7)) ** 3

    def entropies(pair):
        dark = np.zeros((7, 7), bool)
        dark[: pair[0] + 1, : pair[1] + 1] = True
        return sum(-(p * np.log(p)).sum() for p in (side / side.sum() for side in (histogram[dark], histogram[~dark])))

    assert threshold_abutaleb(histogram) == max(list(np.ndindex(7, 7))[:-1], key=entropies)


def test_the_neighbourhood_mean_is_scipys():
    grey = np.random.default_rng(0).integers(0, 256, (20, 31), np.uint8)
    assert np.array_equal(neighbourhood_mean(grey), np.rint(ndimage.uniform_filter(grey.astype(float), mode="nearest")))


@pytest.mark.parametrize("share", [0.1, 0.35, 0.6])
def test_spots_are_scipys_connected_components(share):
    ink = np.random.default_rng(0).random((60, 50)) < share
    labels, count = ndimage.label(ink, np.ones((3, 3)))
    spots = find_spots(ink.copy(), (25.4, 12.7))
    centres = np.array(ndimage.center_of_mass(ink, labels, range(1, count + 1)))[:, ::-1]
    assert spots.centres == pytest.approx((centres + 0.5) * [1, 2])
    assert spots.boxes.tolist() == [[x.start, 2 * y.start, x.stop, 2 * y.stop] for y, x in ndimage.find_objects(labels)]


def test_too_many_spots_are_refused():
    with pytest.raises(CannotFitError, match="50,000 spots"):
        find_spots(np.tile([[True, False], [False, False]], (230, 230)), (600, 600))


def test_the_vigilance_lies_just_past_the_distance_between_feet():
    random = np.random.default_rng(0)
    feet = np.array([[0, 0], [4, 0], [2, 3.46]])
    spots = np.concatenate([foot + random.normal([0, 25 * step], 0.4, (6, 2)) for step in range(30) for foot in feet])
    assert 4 < second_peak_mm(distance_histogram(spots)) < 5.5
    assert np.isnan(second_peak_mm(distance_histogram(spots[:1])))


def test_art2_founds_a_cluster_beyond_its_vigilance_and_later_passes_move_points():
    points = np.array([[0, 0], [1.9, 0], [3, 0], [2.5, 0], [2.6, 0], [20, 0]])
    assert cluster_art2(points, 2, most_passes=1).tolist() == [0, 0, 1, 1, 1, 2]
    assert cluster_art2(points, 2).tolist() == [0, 1, 1, 1, 1, 2]
