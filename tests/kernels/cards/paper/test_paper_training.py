from dataclasses import replace

import numpy as np
import pytest

from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.paper import PAPER, starter_part
from ichnos.kernels.cards.paper.templates import Database
from ichnos.kernels.cards.records import Lesson, Print
from ichnos.kernels.errors import CannotFitError
from ichnos.simulate.cards import CLEAN, SMALL, Visitor, simulate_card

TRAINED = ("Mus musculus", "Rattus exulans", "Rattus norvegicus", "Mustela erminea")


def marks_of(card):
    return PAPER.find_marks(card.pixels[..., 1], (card.dpi, card.dpi))


def walked(species, seed, style=CLEAN):
    return marks_of(simulate_card([Visitor(species, size=1)], seed, style))


def templates_of(part, species):
    return [each for each in Database.from_part(part).templates if each.species == species]


@pytest.fixture(scope="module")
def library():
    cards = [walked(name, seed) for name in TRAINED for seed in range(3)]
    return Library("test", {"paper": PAPER.train(cards, [(name,) for name in TRAINED for _ in range(3)], None)})


@pytest.mark.parametrize("species", TRAINED)
def test_a_trained_library_names_unseen_cards_and_places_their_prints(library, species):
    card = simulate_card([Visitor(species, size=1)], 20, CLEAN)
    (reading,) = PAPER.read([marks_of(card)], library)
    found = np.array([complex(each.x_mm, each.y_mm) for each in reading.prints if each.species == species])
    whole = [each for each in card.prints if each.whole]
    assert reading.verdict.species == (species,)
    assert np.mean([abs(found - complex(each.x_mm, each.y_mm)).min() < 0.3 * each.width_mm for each in whole]) >= 0.75


def test_training_tells_fore_from_hind_and_left_from_right(library):
    pairs = []
    for seed in range(30, 34):
        card = simulate_card([Visitor("Rattus norvegicus", size=1)], seed, CLEAN)
        for found in PAPER.read([marks_of(card)], library)[0].prints:
            near = [each for each in card.prints if np.hypot(each.x_mm - found.x_mm, each.y_mm - found.y_mm) < 3]
            pairs += [found.foot == each.foot for each in near if each.whole]
    assert len(pairs) > 12
    assert np.mean(pairs) > 0.8


def test_the_starter_names_a_rat_by_its_genus_alone():
    (reading,) = PAPER.read([walked("Rattus rattus", 0)], Library("starter", {"paper": starter_part()}))
    assert reading.verdict.species == ("Rattus",)


def test_a_blank_card_is_blank_but_an_unknown_animal_or_a_spoiled_card_is_not(library):
    mice = Library("mice", {"paper": Database(tuple(templates_of(library.part("paper"), "Mus musculus"))).to_part()})
    spoiled = np.full((1000, 600), 20, np.uint8)
    spoiled[:200] = 230
    blank = marks_of(simulate_card([], 0, replace(SMALL, handwriting=0)))
    readings = PAPER.read([blank, walked("Erinaceus europaeus", 0), PAPER.find_marks(spoiled, (200, 200))], mice)
    assert [each.verdict.status for each in readings] == ["blank", "unidentified", "unidentified"]


def test_updating_adds_sure_prints_once_and_never_against_a_known_species(library):
    cards = [walked("Rattus norvegicus", seed) for seed in range(10, 16)]
    updated = PAPER.update([Lesson(marks) for marks in cards], library, True)
    assert len(templates_of(updated, "Rattus norvegicus")) > len(
        templates_of(library.part("paper"), "Rattus norvegicus")
    )
    assert PAPER.update([Lesson(marks) for marks in cards], library, False) == library.part("paper")
    assert PAPER.update([Lesson(marks, ()) for marks in cards], library, True) == library.part("paper")


def test_the_end_toe_rule_keeps_stoat_shaped_prints_out_of_a_rats_templates(library):
    misnamed = tuple(
        replace(each, species="Rattus rattus")
        for each in templates_of(library.part("paper"), "Mustela erminea")
        if not each.passes_end_toe_rule()
    )
    lessons = [Lesson(walked("Mustela erminea", seed)) for seed in range(10, 18)]
    grown = {}
    for name in ("Rattus rattus", "Mustela erminea"):
        part = Database(tuple(replace(each, species=name) for each in misnamed)).to_part()
        grown[name] = len(PAPER.update(lessons, Library("test", {"paper": part}), True)["templates"]) - len(misnamed)
    assert grown["Rattus rattus"] == 0 < grown["Mustela erminea"]


def test_a_confirmed_print_becomes_a_template_once(library):
    card = simulate_card(["Erinaceus europaeus"], 1, CLEAN)
    true = next(each for each in card.prints if each.whole)
    lesson = Lesson(marks_of(card), None, (Print(true.species, true.foot, true.x_mm, true.y_mm, 0, 0, 1, ()),))
    once = PAPER.update([lesson], library, False)
    (added,) = templates_of(once, "Erinaceus europaeus")
    assert (added.foot, added.confirmed) == (true.foot, True)
    assert added.width_mm == pytest.approx(true.width_mm, rel=0.15)
    assert PAPER.update([lesson], Library("once", {"paper": once}), False) == once


def test_cards_without_prints_cannot_be_trained_on():
    with pytest.raises(CannotFitError, match="all its toes"):
        PAPER.train([marks_of(simulate_card([], 0, CLEAN))], [("Rattus rattus",)], None)
