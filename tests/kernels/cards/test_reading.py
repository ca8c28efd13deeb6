import importlib
import pkgutil
from dataclasses import replace

import numpy as np
import pytest

from ichnos.kernels import cards
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import DEFAULT
from ichnos.kernels.cards.starter import starter_library
from ichnos.kernels.cards.templates import best_templates
from ichnos.kernels.cards.trackways import right_odds
from ichnos.simulate.cards import CLEAN, SMALL, Visitor

# Ahead, right and radius, in widths: a rodent's hind foot.
PADS = [(0, 0, 0.09), (-0.17, -0.15, 0.06), (-0.17, 0.15, 0.06)]
TOES = [(-0.04, -0.5, 0.05), (0.48, -0.2, 0.05), (0.54, 0, 0.05), (0.48, 0.2, 0.05), (-0.04, 0.5, 0.05)]
STEPS = [(30, 100), (44, 80), (30, 60), (44, 40), (30, 20)]


def foot(pads, x_mm, y_mm, width_mm, heading_rad=-np.pi / 2):
    points = [complex(x_mm, y_mm) + width_mm * np.exp(1j * heading_rad) * complex(*pad[:2]) for pad in pads]
    return [(point.real, point.imag, width_mm * pad[2]) for point, pad in zip(points, pads, strict=True)]


def read(marks, library=None):
    return DEFAULT.read([marks], library or starter_library())[0]


def read_pixels(grey, library=None):
    return read(DEFAULT.find_marks(grey, (200, 200)), library)


def nearest(prints, x_mm, y_mm):
    return min(prints, key=lambda print_: np.hypot(print_.x_mm - x_mm, print_.y_mm - y_mm))


@pytest.mark.parametrize("heading_rad", [-2.5, 0.0, 0.7])
def test_a_drawn_print_is_found_with_its_place_heading_and_width(drawn, heading_rad):
    reading = read_pixels(drawn(foot(PADS + TOES, 40, 60, 18, heading_rad)))
    (print_,) = reading.prints
    assert reading.verdict.species == ("Rattus",)
    assert print_.foot.endswith("hind")
    assert (print_.x_mm, print_.y_mm, print_.width_mm) == pytest.approx((40, 60, 18), abs=0.5)
    assert print_.heading_rad == pytest.approx(heading_rad, abs=0.03)
    toes = np.array(foot(TOES, 40, 60, 18, heading_rad))[:, :2]
    assert np.array(sorted(np.reshape(print_.toes_mm, (-1, 2)).round(1).tolist())) == pytest.approx(
        np.array(sorted(toes.round(1).tolist())), abs=0.11
    )


def test_a_print_is_found_with_a_toe_missing(drawn):
    (print_,) = read_pixels(drawn(foot(PADS + TOES[1:], 40, 60, 18))).prints
    assert len(print_.toes_mm) == 2 * 4
    assert (print_.x_mm, print_.y_mm) == pytest.approx((40, 60), abs=0.5)


def test_one_fit_among_hundreds_of_unexplained_pads_names_no_animal(drawn):
    lattice = [(x_mm, y_mm, 0.8) for x_mm in np.arange(3, 78, 2.5) for y_mm in np.arange(50, 118, 2.5)]
    reading = read_pixels(drawn(foot(PADS + TOES, 40, 20, 8) + lattice))
    assert (reading.verdict.status, reading.verdict.review, reading.prints) == ("unidentified", True, ())


MOUSE = [disc for step in STEPS for disc in foot(PADS + TOES, *step, 9)]
FORE = PADS + TOES[:2] + TOES[3:]


@pytest.mark.parametrize(("width_mm", "swollen", "doubted"), [(7, 1, False), (7, 1.4, False), (10.2, 1.3, True)])
def test_among_mice_a_fore_print_is_doubted_if_it_is_wide_and_its_pads_large(drawn, width_mm, swollen, doubted):
    pads = [(ahead, right, swollen * radius) for ahead, right, radius in FORE]
    verdict = read_pixels(drawn(MOUSE + foot(pads, 62, 60, width_mm))).verdict
    assert (verdict.species, "could be a small rat's" in verdict.reason) == (("Mus musculus",), doubted)
    assert verdict.review == doubted


def test_among_mice_a_flooded_sole_with_two_toes_could_be_a_rats(drawn):
    verdict = read_pixels(drawn([*MOUSE, (62, 60, 3.1), (56, 52, 1.2), (69, 53, 1.2)])).verdict
    assert "could be a rat's" in verdict.reason


@pytest.fixture(scope="module")
def flooded(drawn):
    return drawn([disc for step in STEPS for disc in foot([(-0.15, 0, 0.27), *TOES], *step, 9)])


def test_a_mouse_with_flooded_soles_is_still_a_mouse(flooded, trained):
    reading = read_pixels(flooded)
    assert reading.verdict.species == read_pixels(flooded, trained).verdict.species == ("Mus musculus",)
    assert len(reading.prints) == len(STEPS)
    for step in STEPS:
        assert nearest(reading.prints, *step)[2:4] == pytest.approx(step, abs=0.7)


def test_unfamiliar_prints_never_settle_between_two_trained_mice(flooded, crossed):
    marks = [crossed("Mus musculus", seed=seed)[1] for seed in range(4)]
    part = DEFAULT.train(marks, [("Mus musculus",), ("Mus spretus",)] * 2, None)
    assert read_pixels(flooded, Library("mice", {"default": part})).verdict.review


@pytest.mark.parametrize(
    ("species", "name"),
    [
        ("Mus musculus", "Mus musculus"),
        ("Rattus exulans", "Rattus"),
        ("Rattus norvegicus", "Rattus"),
        ("Mustela erminea", "Mustela"),
        ("Erinaceus europaeus", "Erinaceus europaeus"),
    ],
)
def test_the_starter_names_genera_and_never_a_rats_species(crossed, species, name):
    assert read(crossed(species)[1]).verdict[:2] == ("identified", (name,))


def test_a_trained_library_gets_unseen_prints_and_their_feet_right(crossed, trained):
    right, feet, spurious = [], [], 0
    for seed, species in enumerate(trained.species * 2):
        card, marks = crossed(species, seed=seed)
        reading = read(marks, trained)
        assert reading.verdict.species == (species,)
        for true in (true for true in card.prints if true.whole):
            found = nearest(reading.prints, true.x_mm, true.y_mm)
            right.append(np.hypot(found.x_mm - true.x_mm, found.y_mm - true.y_mm) < 0.2 * true.width_mm)
            feet.append(right[-1] and found.foot == true.foot)
        spurious += max(len(reading.prints) - len(card.prints), 0)
    assert np.mean(right) > 0.93
    assert np.mean(feet) > 0.88
    assert spurious <= 1


def test_two_genera_on_a_card_are_both_named(crossed, trained):
    marks = crossed("Mus musculus", "Rattus norvegicus")[1]
    assert read(marks, trained).verdict.species == ("Mus musculus", "Rattus norvegicus")


@pytest.mark.parametrize("mirrored", [False, True])
def test_turning_a_card_moves_its_prints_and_a_mirror_swaps_their_sides(crossed, trained, mirrored):
    card, marks = crossed("Rattus rattus", style=CLEAN)
    grey = card.pixels[..., 1]
    before, after = read(marks, trained), read_pixels(grey.T if mirrored else np.rot90(grey), trained)
    assert after.verdict.species == before.verdict.species == ("Rattus rattus",)
    assert len(after.prints) == len(before.prints) > 4
    for print_ in before.prints:
        place = (print_.y_mm, print_.x_mm if mirrored else marks.card["width_mm"] - print_.x_mm)
        moved = nearest(after.prints, *place)
        assert (moved.x_mm, moved.y_mm) == pytest.approx(place, abs=0.3)
        assert moved.foot.split()[1] == print_.foot.split()[1]
        assert (moved.foot != print_.foot) == mirrored


def test_a_trackway_alone_tells_left_from_right():
    # Walking along x, with y down, the right feet lie at the greater y.
    origins = np.array([0, 20 + 16j, 40, 60 + 16j, 80])
    odds = right_odds(origins, np.full(5, 10 + 0j), np.ones(5, bool), 10, np.zeros(5))
    assert (odds > 0).tolist() == [False, True, False, True, False]


def test_a_card_reads_the_same_alone_and_in_a_batch(crossed, trained):
    batch = [crossed(name)[1] for name in ("Mus musculus", "Rattus exulans", "Mustela erminea")]
    assert DEFAULT.read(batch[::-1], trained)[::-1] == [read(marks, trained) for marks in batch]


def test_the_best_template_of_a_print_lies_on_its_toes(crossed, trained):
    marks = crossed(Visitor("Rattus norvegicus", size=1), style=replace(SMALL, missing_toes=0))[1]
    print_ = max(read(marks, trained).prints, key=lambda print_: print_.confidence)
    best, *others = best_templates(marks, print_, trained)
    assert best.species == "Rattus norvegicus"
    assert all(other.score < best.score for other in others)
    for x_mm, y_mm in np.reshape(print_.toes_mm, (-1, 2)):
        assert np.hypot(best.pads[:, 0] - x_mm, best.pads[:, 1] - y_mm).min() < 0.1 * print_.width_mm


def test_every_setting_that_changes_a_stored_stage_is_in_its_version():
    of_marks, not_of_reading = {"binarise", "blobs", "lobes"}, {"training", "separation", "evaluation"}
    modules = {each.name for each in pkgutil.iter_modules(cards.__path__)} - not_of_reading
    settings = {
        name: getattr(importlib.import_module(f"{cards.__name__}.{name}"), "SETTINGS", None) for name in modules
    }
    assert all(settings[name] for name in of_marks)
    for name, own in settings.items():
        if own is not None:
            assert str(own) in (DEFAULT.marks_version if name in of_marks else DEFAULT.reading_version), name
