import numpy as np
import pytest
from skimage.measure import label

from ichnos.kernels.cards.blobs import find_marks
from ichnos.kernels.cards.ink import ink_grey
from ichnos.kernels.cards.lobe_loops import sort_keys
from ichnos.kernels.cards.pixel_loops import ink_runs, label_runs
from ichnos.kernels.cards.records import Adjustment
from ichnos.kernels.errors import CannotFitError

DPI = (200, 200)
PX_A_MM = 200 / 25.4


def discs_of(marks):
    pads = marks.blobs[marks.blobs["stroke"] == 0]
    return np.array(sorted(zip(pads["x_mm"], pads["y_mm"], np.sqrt(pads["area_mm2"] / np.pi), strict=True)))


@pytest.mark.parametrize("dpi", [150, 300, 600])
def test_discs_are_measured_in_millimetres_at_any_resolution(drawn, dpi):
    discs = [(20, 30, 0.6), (40, 70, 1.5), (60, 20, 3)]
    assert discs_of(find_marks(drawn(discs, dpi), (dpi, dpi))) == pytest.approx(np.array(discs), abs=0.08)


def test_an_ellipse_keeps_its_axes_and_angle(drawn):
    grey = drawn([])
    y, x = (np.indices(grey.shape) + 0.5) / PX_A_MM
    turned = (x - 40 + 1j * (y - 50)) * np.exp(-0.5j)
    grey[np.hypot(turned.real / 3, turned.imag / 1.5) < 1] = 40
    (blob,) = find_marks(grey, DPI).blobs
    assert [blob["major_mm"], blob["minor_mm"], blob["angle_rad"]] == pytest.approx([6, 3, 0.5], abs=0.05)
    assert blob["contrast"] == pytest.approx(190 / 230, abs=0.01)


def test_oblong_pixels_give_round_discs(drawn):
    (blob,) = find_marks(drawn([(40, 70, 2)], 400)[::2], (400, 200)).blobs
    assert [blob[name] for name in ("x_mm", "y_mm", "major_mm", "minor_mm")] == pytest.approx([40, 70, 4, 4], abs=0.1)


def test_shading_and_a_stain_are_paper_and_hide_no_ink(drawn):
    discs = [(10, 60, 1), (40, 60, 1), (70, 60, 1)]
    light = np.linspace(0.65, 1, 630) * drawn([(40, 60, 15)], ink=220, paper=255) / 255
    found = discs_of(find_marks((drawn(discs) * light).astype(np.uint8), DPI))
    assert found == pytest.approx(np.array(discs), abs=0.08)


def test_the_ink_pad_is_covered_card_and_no_blob(drawn):
    grey = drawn([(40, 20, 1)])
    grey[round(50 * PX_A_MM) : round(80 * PX_A_MM)] = 25
    marks = find_marks(grey, DPI)
    assert len(marks.blobs) == 1
    assert marks.card["covered"] == pytest.approx(30 / 120, abs=0.02)


def test_an_adjustment_finds_fainter_ink_only_in_its_area(drawn):
    grey = drawn([(20, 20, 1), (60, 90, 1)], ink=210)
    grey[400:420, 300:320] = 30
    assert len(find_marks(grey, DPI).blobs) == 1
    found = discs_of(find_marks(grey, DPI, [Adjustment(10, 10, 30, 30, 3)]))
    assert len(found) == 2
    assert found[0] == pytest.approx([20, 20, 1], abs=0.08)


@pytest.mark.parametrize("ink", [(200, 30, 40), (30, 50, 190), (40, 150, 60)])
def test_ink_of_any_colour_shows_on_buff_card(drawn, ink):
    rgb = np.where(drawn([(40, 60, 1.2)])[..., None] < 100, ink, (225, 195, 140)).astype(np.uint8)
    assert discs_of(find_marks(ink_grey(rgb), DPI)) == pytest.approx(np.array([(40, 60, 1.2)]), abs=0.08)


@pytest.mark.parametrize("dpi", [200, 300])
def test_pads_that_run_together_are_parted(drawn, dpi):
    discs = [(37.8, 61.6, 1.2), (40, 60, 1.8), (42.2, 61.6, 1.2)]
    marks = find_marks(drawn(discs, dpi), (dpi, dpi))
    assert discs_of(marks) == pytest.approx(np.array(discs), abs=0.2)
    assert len(set(marks.blobs["region"])) == 1


def test_a_tail_drag_is_a_stroke_and_the_pad_on_it_survives(drawn):
    line = [(40, y_mm, 0.35) for y_mm in np.arange(40, 80, 0.1)]
    marks = find_marks(drawn([*line, (40, 60, 1.6)]), DPI)
    assert marks.blobs["stroke"].sum() == 1
    assert discs_of(marks) == pytest.approx(np.array([(40, 60, 1.6)]), abs=0.2)


@pytest.mark.parametrize(
    ("grey", "dpi", "cause"),
    [
        (np.full((600, 600), 20, np.uint8), 200, "dark all over"),
        (np.full((600, 600), 230, np.uint8), 50, "too coarse"),
        (np.full((20, 600), 230, np.uint8), 300, "too small"),
    ],
)
def test_a_scan_that_could_not_show_a_print_is_refused(grey, dpi, cause):
    with pytest.raises(CannotFitError, match=cause):
        find_marks(grey, (dpi, dpi))


def test_runs_make_the_same_regions_as_scikit_image():
    grey = np.random.default_rng(0).integers(0, 256, (61, 83), np.uint8)
    grey.flags.writeable = False
    runs = np.empty((grey.size, 4), np.int32)
    runs = runs[: ink_runs(grey, np.full((8, 11), 90, np.uint8), 8, 8, runs)]
    ours = np.zeros(grey.shape, int)
    for (row, start, stop, total), region in zip(runs, label_runs(runs)[0], strict=True):
        ours[row, start:stop] = region + 1
        assert total == grey[row, start:stop].sum()
    assert np.array_equal(ours, label(grey < 90, connectivity=2))


def test_keys_sort_as_numpy_sorts_them():
    random = np.random.default_rng(0)
    keys = (random.integers(0, 7, 500) << 32) + random.permutation(500) + 1
    assert np.array_equal(sort_keys(keys, 9), np.sort(keys))
