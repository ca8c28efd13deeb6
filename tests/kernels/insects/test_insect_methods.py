import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ichnos.kernels.cards.ink import ink_grey
from ichnos.kernels.insects.methods import METHODS
from ichnos.simulate.cards import SMALL, simulate_card
from ichnos.simulate.insects import COCKROACH, InsectStyle, simulate_insect_card


def segment(pixels, dpi, method="default"):
    return METHODS[method].segment(ink_grey(pixels), (dpi, dpi)).boxes_mm


def right(true, found):
    """How many true boxes share 60% of their union with a found one."""
    shared = (np.minimum(true[:, None, 2:], found[:, 2:]) - np.maximum(true[:, None, :2], found[:, :2])).clip(0).prod(2)
    true_areas, found_areas = ((boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (true, found))
    return (shared / (true_areas[:, None] + found_areas - shared) >= 0.6).any(axis=1).sum()


@pytest.mark.parametrize(
    "style",
    [
        COCKROACH,
        InsectStyle(dpi=300, stride=1.6),
        InsectStyle(dpi=1200, segment_mm=3, size_mm=(22, 45)),
        InsectStyle(dpi=300, segment_mm=14, size_mm=(90, 190), stride=2.5),
        InsectStyle(heading_rad=np.pi / 2, size_mm=(80, 40)),
        InsectStyle(heading_rad=2.4, size_mm=(70, 70)),
        InsectStyle(ink=(20, 40, 150), paper=(200, 165, 115)),
    ],
)
def test_every_segment_is_found_through_grit_drags_and_jpeg(style):
    card, file = simulate_insect_card(1, style), io.BytesIO()
    Image.fromarray(card.pixels).save(file, "JPEG", quality=85)
    found = segment(np.asarray(Image.open(file)), card.dpi)
    assert right(card.boxes_mm, found) == len(card.boxes_mm) == len(found)


def test_the_papers_method_works_on_a_clean_card_and_takes_noise_for_segments():
    clean = simulate_insect_card(0, replace(COCKROACH, grit_per_dm2=0, drags_per_stride=0, missing_spots=0))
    noisy = simulate_insect_card(0, replace(COCKROACH, grit_per_dm2=60))
    assert right(clean.boxes_mm, segment(clean.pixels, 600, "paper")) >= 0.8 * len(clean.boxes_mm)
    assert len(segment(noisy.pixels, 600, "paper")) > len(segment(noisy.pixels, 600)) == len(noisy.boxes_mm)


def test_a_white_lid_and_an_ink_pad_add_no_segments():
    card = simulate_insect_card(2)
    pixels = np.pad(card.pixels, ((0, 500), (0, 333), (0, 0)), constant_values=255)
    pixels[-480:, :-333] = np.random.default_rng(0).integers(10, 60, pixels[-480:, :-333].shape)
    found = segment(pixels, 600)
    assert right(card.boxes_mm, found) == len(card.boxes_mm) == len(found)


@pytest.mark.parametrize("visitors", [[], ["Mus musculus"] * 2, ["Rattus rattus", "Mustela erminea"]])
def test_a_card_without_insects_has_no_segments(visitors):
    assert len(segment(simulate_card(visitors, 0, replace(SMALL, dpi=300)).pixels, 300)) == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("shape", "level"), [((1, 1), 200), ((90, 70), 0), ((90, 70), 255)])
def test_a_featureless_scan_has_no_segments(method, shape, level):
    assert METHODS[method].segment(np.full(shape, level, np.uint8), (1200, 1200)).boxes_mm.shape == (0, 4)
