import pytest

import ichnos
from ichnos.flows.cards.print_reviews import correct_print, species_after, standing_prints
from ichnos.kernels.cards.records import Print
from ichnos.storage.archive import Archive

RAT, SHIP, KIORE, MOUSE = "Rattus", "Rattus rattus", "Rattus exulans", "Mus musculus"


@pytest.mark.parametrize(
    ("standing", "before", "after", "named", "expected"),
    [
        ({MOUSE}, {MOUSE}, {MOUSE}, {MOUSE}, {MOUSE}),  # confirmed
        ({MOUSE}, {MOUSE}, {MOUSE, SHIP}, {SHIP}, {MOUSE, SHIP}),  # one print of several
        ({KIORE}, {KIORE}, {SHIP}, {SHIP}, {SHIP}),  # the only print
        ({RAT}, {RAT}, {RAT, SHIP}, {SHIP}, {SHIP}),  # a genus settled
        ({SHIP}, {SHIP}, {RAT}, {RAT}, {RAT}),  # a species doubted
        ({RAT}, {SHIP, KIORE}, {SHIP, "none"}, set(), {RAT}),  # a rat's print is left
        ({MOUSE, SHIP}, {MOUSE}, {"none"}, set(), {SHIP}),  # a species that never rested on a matched print
        (set(), {MOUSE, RAT}, {MOUSE, RAT}, {RAT}, {RAT}),  # an unidentified card
    ],
)
def test_a_card_follows_its_prints(standing, before, after, named, expected):
    assert species_after(standing, before, after, named) == expected


def test_rejecting_the_last_print_never_makes_a_blank_and_a_missed_print_counts(archive, scan):
    ichnos.cards.ingest(archive, scan("a.png", 1), workers=1)
    opened, (card,) = Archive(archive), ichnos.cards.list_cards(archive).to_dict("records")
    seen = Print(RAT, "left fore", 5.0, 5.0, 0.0, 12.0, 0.6, ())

    correct_print(opened, card | {"final_species": RAT}, [seen], seen._replace(species="none"), "Mere")
    assert ichnos.cards.list_cards(archive)["reviewed_status"].tolist() == ["unidentified"]

    correct_print(opened, card | {"final_species": ""}, [seen], seen._replace(species="mouse", x_mm=15.0), "Mere")
    assert ichnos.cards.list_cards(archive)["reviewed_species"].tolist() == [MOUSE]
    moved_by_a_rerun = seen._replace(x_mm=5.5)
    standing = standing_prints(opened.snapshot(), card["scan_id"], [moved_by_a_rerun])
    assert [(each.print.species, each.machine) for each in standing] == [("none", moved_by_a_rerun), (MOUSE, None)]
