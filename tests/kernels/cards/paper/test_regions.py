import numpy as np
import pytest

from ichnos.kernels.cards.paper.regions import find_marks
from ichnos.kernels.cards.records import Adjustment
from ichnos.kernels.errors import CannotFitError


def card(*marks, dpi=(300, 300)):
    """A 60 mm square of paper, with ellipses of (x, y, major, minor, angle, grey)."""
    x, y = ((np.arange(round(60 * each / 25.4)) + 0.5) * 25.4 / each for each in dpi)
    grey = np.full((len(y), len(x)), 230, np.uint8)
    for centre_x, centre_y, major, minor, angle, level in marks:
        turned = (x - centre_x + 1j * (y[:, None] - centre_y)) * np.exp(-1j * angle)
        grey[np.hypot(turned.real / major, turned.imag / minor) <= 0.5] = level
    return grey


@pytest.mark.parametrize("dpi", [(300, 300), (200, 200), (600, 600), (200, 400)])
def test_an_ellipse_is_measured_in_millimetres(dpi):
    (blob,) = find_marks(card((20, 35, 6, 3, 0.5, 40), dpi=dpi), dpi).blobs
    assert blob.tolist()[:5] == pytest.approx((20, 35, 6, 3, 0.5), abs=0.08)


def test_faint_ink_dark_ink_and_ink_on_a_stain_are_all_cut_at_their_edges():
    grey = card((10, 10, 3, 3, 0, 20), (20, 10, 3, 3, 0, 190), (40, 40, 30, 30, 0, 195), (40, 40, 3, 3, 0, 60))
    blobs = find_marks(grey, (300, 300)).blobs
    assert sorted(blobs["x_mm"]) == pytest.approx([10, 20, 40], abs=0.05)
    assert blobs["area_mm2"] == pytest.approx(np.pi * 1.5**2, rel=0.05)


def test_the_ink_pad_drag_marks_and_loops_of_writing_are_no_toes():
    grey = card((30, 10, 30, 0.6, 0.1, 60), (30, 20, 5, 5, 0, 30), (30, 20, 4.2, 4.2, 0, 230))
    grey[400:] = np.random.default_rng(0).integers(10, 50, grey[400:].shape)
    assert len(find_marks(grey, (300, 300)).blobs) == 0


def test_an_adjustment_picks_up_fainter_ink_in_its_area_alone():
    grey = card((15, 15, 3, 3, 0, 212), (45, 45, 3, 3, 0, 212))
    assert len(find_marks(grey, (300, 300)).blobs) == 0
    assert find_marks(grey, (300, 300), [Adjustment(0, 0, 30, 30, 2)]).blobs["x_mm"] == pytest.approx([15], abs=0.05)


def test_a_card_of_endless_specks_is_refused():
    speck = np.pad(np.zeros((4, 4), np.uint8), 2, constant_values=230)
    with pytest.raises(CannotFitError, match="more than 20,000 marks"):
        find_marks(np.tile(speck, (150, 150)), (300, 300))
