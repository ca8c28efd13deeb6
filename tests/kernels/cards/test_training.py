import json

import numpy as np
import pytest

from ichnos.kernels.cards import species
from ichnos.kernels.cards.examples import Example, card_hash
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import DEFAULT
from ichnos.kernels.cards.published import PUBLISHED
from ichnos.kernels.cards.records import Lesson, Print
from ichnos.kernels.cards.separation import fit_and_check, separation
from ichnos.kernels.errors import CannotFitError

RAT = PUBLISHED[1]


def library_of(cards, names, base=None):
    return Library("test", {"default": DEFAULT.train(cards, names, base)})


def examples_in(library):
    return library.part("default")["examples"]


def animal(random, prints, toe_shift=0.0, quirk=0.0):
    """Hind prints of a rat of usual size, whose middle toe lies ``toe_shift`` widths farther out."""
    noise = random.normal(0, 0.03, (prints, 10, 2)) + random.normal(0, quirk, (10, 2))
    places = RAT.hind.places + noise @ [1, 1j] + toe_shift * (np.arange(10) == 3)
    log_radii = RAT.hind.log_radii + random.normal(0, 0.1, (prints, 10))
    return species.Sample(np.ones(prints, bool), np.full(prints, np.log(18)), places, log_radii)


def checked(samples):
    examples = [Example(f"Rattus {'ab'[i % 2]}", str(i), sample) for i, sample in enumerate(samples)]
    return fit_and_check(examples, RAT, lambda _: RAT)


def chances(sample, model):
    odds = species.log_odds(species.summarise(sample, RAT, model.scales), RAT, model)
    return np.exp(odds - np.logaddexp.reduce(odds))


def test_a_library_survives_json_and_reads_the_same(crossed, trained):
    copy = Library.from_dict(json.loads(json.dumps(trained.to_dict(), allow_nan=False)))
    marks = [crossed("Rattus rattus")[1]]
    assert copy.parts == trained.parts
    assert DEFAULT.read(marks, copy) == DEFAULT.read(marks, trained)


def test_an_edited_library_is_refused(trained):
    data = json.loads(json.dumps(trained.to_dict()))
    data["parts"]["default"]["genera"][0]["width_mm"] += 1
    with pytest.raises(ValueError, match="edited or damaged"):
        Library.from_dict(data)


def test_order_and_blank_cards_change_nothing(crossed):
    cards = [crossed("Rattus rattus", seed=seed)[1] for seed in range(3)]
    names = [("Rattus rattus",)] * 3
    assert library_of(cards, names).id == library_of([crossed()[1], *cards[::-1]], [(), *names]).id


def test_training_learns_the_simulated_rats_sizes_and_hind_feet(trained):
    part = trained.part("default")
    model = species.SpeciesModel.from_dict(part["models"]["Rattus"])
    widths_mm = dict(zip(model.names, np.exp(model.sizes[:, 0]), strict=True))
    # The geometric means of the simulator's fore and hind widths.
    assert widths_mm == pytest.approx(
        {"Rattus exulans": 12.9, "Rattus rattus": 15.6, "Rattus norvegicus": 20.9}, rel=0.1
    )
    rat = next(genus for genus in part["genera"] if genus["name"] == "Rattus")
    # The inner hind toe is drawn farther back than the outer, which the symmetric starting shape does not know.
    assert rat["hind"]["ahead"][1] < rat["hind"]["ahead"][5] - 0.08


def test_a_genus_that_no_guide_covers_can_be_added(crossed, trained):
    cards = [crossed("Erinaceus europaeus", "Erinaceus europaeus", seed=seed)[1] for seed in range(1, 5)]
    library = library_of(cards, [("Atelerix albiventris",)] * 4, trained)
    assert set(library.species) == {*trained.species, "Atelerix albiventris"}
    first, second = DEFAULT.read([crossed("Erinaceus europaeus")[1], crossed("Mus musculus")[1]], library)
    assert (first.verdict.species, second.verdict.species) == (("Atelerix albiventris",), ("Mus musculus",))


@pytest.mark.parametrize(
    ("names", "cause"), [((), "no card has a known species"), (("Rattus rattus",), "no clear print")]
)
def test_training_on_nothing_says_why(crossed, names, cause):
    with pytest.raises(CannotFitError, match=cause):
        library_of([crossed()[1]], [names])


def test_one_card_cannot_name_a_species(crossed):
    marks = crossed("Rattus rattus")[1]
    library = library_of([marks], [("Rattus rattus",)])
    (row,) = separation(library)
    assert row.needs_more_cards
    assert DEFAULT.read([marks], library)[0].verdict.species == ("Rattus",)


def test_updating_learns_a_card_once(crossed, trained):
    lessons = [Lesson(crossed("Mus musculus")[1]), Lesson(crossed()[1])]
    once = Library("once", {"default": DEFAULT.update(lessons, trained, True)})
    assert len(examples_in(once)) == len(examples_in(trained)) + 1
    assert DEFAULT.update(lessons, once, True) == once.part("default")


def test_a_confirmed_print_is_learnt_under_the_persons_name(crossed, trained):
    card, marks = crossed("Rattus rattus")
    true = next(true for true in card.prints if true.whole)
    confirmed = Print("Rattus exulans", true.foot, true.x_mm, true.y_mm, 0, true.width_mm, 1, ())
    part = DEFAULT.update([Lesson(marks, None, (confirmed,))], trained, False)
    (added,) = [Example.from_dict(example) for example in part["examples"] if example["confirmed"]]
    assert added.species == "Rattus exulans"
    assert np.exp(added.sample.log_widths) == pytest.approx([true.width_mm], rel=0.12)


def promoting(library, marks, *named):
    """The library after a person promoted these true prints under these names, and what it keeps of their card."""
    confirmed = tuple(Print(name, true.foot, true.x_mm, true.y_mm, 0, true.width_mm, 1, ()) for true, name in named)
    library = Library("promoted", {"default": DEFAULT.update([Lesson(marks, None, confirmed)], library, False)})
    return library, prints_from(library, marks)


def prints_from(library, marks):
    return {each["species"]: len(each["prints"]) for each in examples_in(library) if each["card"] == card_hash(marks)}


def test_two_rats_promoted_on_one_card_are_both_learnt(crossed, trained):
    card, marks = crossed("Rattus rattus", "Rattus norvegicus")
    named = {true.species: true for true in card.prints if true.whole}
    _, kept = promoting(trained, marks, *((true, name) for name, true in named.items()))
    assert kept == {"Rattus rattus": 1, "Rattus norvegicus": 1}


def test_promoting_a_known_cards_print_keeps_its_others_unless_it_contradicts_them(crossed, trained):
    card, marks = crossed("Rattus rattus")
    library = library_of([marks], [("Rattus rattus",)], trained)
    before = prints_from(library, marks)
    assert before["Rattus rattus"] > 3
    for true in [true for true in card.prints if true.whole][:2] * 2:
        library, kept = promoting(library, marks, (true, "Rattus rattus"))
        assert kept == before
    assert promoting(library, marks, (true, "Rattus exulans"))[1] == {"Rattus exulans": 1}


def test_a_card_known_after_its_print_was_promoted_teaches_the_rest(crossed, trained):
    card, marks = crossed("Rattus rattus")
    promoted, _ = promoting(trained, marks, (next(true for true in card.prints if true.whole), "Rattus rattus"))
    after, alone = (library_of([marks], [("Rattus rattus",)], base) for base in (promoted, trained))
    assert prints_from(after, marks) == prints_from(alone, marks)


def test_species_that_differ_separate_even_with_toes_missing():
    random = np.random.default_rng(0)
    model, rows = checked([animal(random, 10, toe_shift=0.1 * (i % 2)) for i in range(16)])
    assert [(row.cards, row.prints, row.cards_right_pct) for row in rows] == [(8, 80, 100)] * 2
    assert not any(row.needs_more_cards for row in rows)
    sample = animal(random, 6, toe_shift=0.1)
    sample.places[:, [1, 5]] = sample.log_radii[:, [1, 5]] = np.nan
    assert chances(sample, model)[1] > 0.9


def test_separation_is_no_better_than_chance_for_labels_that_mean_nothing():
    """Each animal has a strong quirk, which a model that had seen the card would recognise."""
    random = np.random.default_rng(0)
    rows = [row for _ in range(6) for row in checked([animal(random, 10, quirk=0.03) for _ in range(8)])[1]]
    assert np.mean([row.cards_right_pct for row in rows]) < 60


def test_a_long_trackway_does_not_make_a_false_certainty():
    random = np.random.default_rng(0)
    model = checked([animal(random, 10, toe_shift=0.01 * (i % 2), quirk=0.01) for i in range(16)])[0]
    surest = [chances(animal(random, 2000, toe_shift=0.005, quirk=0.01), model).max() for _ in range(20)]
    assert np.median(surest) < 0.95
