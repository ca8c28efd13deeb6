from dataclasses import replace

import numpy as np
import pytest

from ichnos.kernels.cards.methods import DEFAULT
from ichnos.kernels.cards.starter import starter_library
from ichnos.simulate.cards import SMALL, Visitor

RATS = ("Rattus exulans", "Rattus rattus", "Rattus norvegicus")


@pytest.fixture(params=["starter", "trained"])
def library(request, trained):
    return starter_library() if request.param == "starter" else trained


def verdict_on(marks, library):
    return DEFAULT.read([marks], library)[0].verdict


def test_writing_stains_and_grit_are_blank(crossed, library):
    for seed in range(4):
        verdict = verdict_on(crossed(seed=seed, style=replace(SMALL, handwriting=1, stains=1))[1], library)
        assert (verdict.status, verdict.species, verdict.review) == ("blank", (), False)


def test_a_clear_trackway_needs_no_review(crossed, library):
    verdict = verdict_on(crossed("Mus musculus")[1], library)
    assert not verdict.review
    assert verdict.confidence > 0.9


@pytest.mark.parametrize("rat", RATS)
def test_one_rat_print_among_mice_is_reported_or_reviewed(crossed, library, rat):
    for seed in range(3):
        card, marks = crossed("Mus musculus", "Mus musculus", Visitor(rat, most_prints=1), seed=seed)
        verdict = verdict_on(marks, library)
        assert rat in card.species
        assert verdict.review or any(name.startswith("Rattus") for name in verdict.species)


def test_a_kiore_as_small_as_a_large_mouse_is_reported_or_reviewed(crossed, library):
    for seed in range(5):
        verdict = verdict_on(crossed(Visitor("Rattus exulans", size=0.72), seed=seed)[1], library)
        assert verdict.review or any(name.startswith("Rattus") for name in verdict.species)


def test_a_single_print_is_never_blank(crossed, library):
    for species in ("Mus musculus", *RATS, "Mustela erminea"):
        assert verdict_on(crossed(Visitor(species, most_prints=1))[1], library).status != "blank"


def test_an_overprinted_card_goes_to_review(crossed, library):
    verdict = verdict_on(crossed(*["Mus musculus"] * 40)[1], library)
    assert verdict.review
    assert verdict.status != "blank"


def test_feet_like_no_known_animals_are_unidentified(drawn, library):
    squares = [(x + dx, y + dy, 1) for x, y in [(25, 25), (50, 55), (25, 90)] for dx in (0, 6) for dy in (0, 6)]
    verdict = verdict_on(DEFAULT.find_marks(drawn(squares), (200, 200)), library)
    assert (verdict.status, verdict.species, verdict.review) == ("unidentified", (), True)


@pytest.mark.parametrize("fault", ["muddy", "scrap", "grainy"])
def test_a_card_that_could_hide_prints_is_never_blank(drawn, library, fault):
    grey = drawn([])
    if fault == "muddy":
        grey[:600] = 30
    elif fault == "scrap":
        grey = grey[:250, :250]
    else:
        grey = np.random.default_rng(0).normal(170, 22, grey.shape).clip(0, 255).astype(np.uint8)
    verdict = verdict_on(DEFAULT.find_marks(grey, (200, 200)), library)
    assert verdict.status != "blank"
    assert verdict.review


def test_a_genus_that_the_library_lacks_goes_to_review(crossed, trained_on):
    library = trained_on("Mus musculus", "Rattus rattus")
    for seed in range(3):
        verdict = verdict_on(crossed("Mustela erminea", seed=seed)[1], library)
        assert verdict.review
        assert verdict.status != "blank"


@pytest.mark.parametrize("invader", RATS)
def test_a_rat_that_the_library_lacks_goes_to_review_as_a_rat(crossed, trained_on, invader):
    library = trained_on("Mus musculus", *(rat for rat in RATS if rat != invader))
    verdicts = [verdict_on(crossed(invader, seed=seed)[1], library) for seed in range(4)]
    assert sum(verdict.review for verdict in verdicts) >= 3
    assert all(verdict.species[0].startswith("Rattus") for verdict in verdicts)


@pytest.mark.parametrize("count", [200, 500, 1200])
def test_a_spatter_of_pad_sized_dots_goes_to_review(drawn, library, count):
    for seed in range(3):
        dots = np.random.default_rng(seed).uniform((2, 2, 0.3), (78, 118, 0.7), (count, 3))
        assert verdict_on(DEFAULT.find_marks(drawn(dots), (200, 200)), library).review
