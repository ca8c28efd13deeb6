import numpy as np
import pytest

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.paper.labels import DugGrid, label_worms
from ichnos.kernels.gpr.paper.survey import Survey
from ichnos.kernels.gpr.records import Dig

ALONG_M = np.arange(1000, dtype=np.float32) / 100
# One 10 m line with a WORM at every centimetre, whose features all tell where it is.
SURVEY = Survey(
    scale=np.array([1.25, 0.12, 1]),
    band_m=np.array([0.2, 0.8]),
    ends_m=np.array([[[0.0, 0.0], [10.0, 0.0]]]),
    worm_line=np.zeros(1000, np.int32),
    features=np.tile(ALONG_M[:, None], 11),
    bounds=np.arange(1001, dtype=np.int32),
    points_m=np.column_stack([ALONG_M, np.full(1000, 0.4, np.float32)]),
)


def test_worms_within_a_foot_and_a_half_of_a_nest_are_its_own_and_far_ground_is_unlabelled():
    labelled = label_worms([DugGrid(SURVEY, (Dig(1.005, 0, True),))])
    assert labelled.nest[[0, -1], 0] == pytest.approx([0.55, 1.46])
    assert labelled.background[[0, -1], 0] == pytest.approx([0, 4.5])


def test_an_empty_hole_vouches_only_for_the_ground_near_it():
    nest = DugGrid(SURVEY, (Dig(1, 0, True),))
    before, after = label_worms([nest]), label_worms([nest, DugGrid(SURVEY, (Dig(8, 0, False),))])
    assert after.background[len(before.background) :, 0] == pytest.approx(np.arange(755, 846) / 100)


@pytest.mark.parametrize("dig", [Dig(1, 0, False), Dig(1, 5, True)], ids=["empty", "off the lines"])
def test_labels_need_a_nest_under_the_lines(dig):
    with pytest.raises(CannotFitError, match="confirmed nests"):
        label_worms([DugGrid(SURVEY, (dig,))])


def test_cropping_moves_no_worm():
    part = SURVEY.around(np.array([5.005, 0.6]), 1.0)
    np.testing.assert_allclose(part.ends_m, [[[4.205, 0], [5.805, 0]]])
    np.testing.assert_allclose(part.centres_m()[:, 0], part.features[:, 0], atol=1e-5)
    assert len(part.features) == 160
