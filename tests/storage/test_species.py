import pytest

from ichnos.storage.errors import InputError
from ichnos.storage.species import canonical, is_predator, label, parse_species

SHIP, MOUSE = "Rattus rattus", "Mus musculus"


@pytest.mark.parametrize(
    "name", ["ship rat", "Black Rats", "Rat - Ship", "Rat, ship", "R.rattus", "RATTUS RATTUS ", label(SHIP)]
)
def test_names_of_the_ship_rat(name):
    assert parse_species(name) == (SHIP,)


@pytest.mark.parametrize(
    ("text", "species"),
    [
        ("mice + kiore", (MOUSE, "Rattus exulans")),
        ("Rat - Unspecified; mouse and wētā", (MOUSE, "Rattus")),
        ("Rattus spp.", ("Rattus",)),
        ("rat, Rattus", ("Rattus",)),
        ("Kemp’s ridley sea turtle", ("Lepidochelys kempii",)),
        ("apodemus  sylvaticus", ("Apodemus sylvaticus",)),
        ("Rattus lutreolus", ("Rattus lutreolus",)),
        ("None", ()),
        ("insects", ()),
        ("unknown", None),
        ("", None),
    ],
)
def test_cells(text, species):
    assert parse_species(text) == species


@pytest.mark.parametrize(
    "text", ["rat?", "rat or stoat", "Ratus rattus", "juvenile rat", "3", "none; rat", "mouse; unknown"]
)
def test_a_doubt_or_a_slip_does_not_become_a_known_species(text):
    with pytest.raises(InputError):
        parse_species(text)


def test_predators():
    assert all(is_predator(canonical(name)) for name in ("rat", "Rattus lutreolus", "stoat", "hedgehog", "mouse"))
    assert not any(is_predator(canonical(name)) for name in ("skink", "bird", "loggerhead"))
