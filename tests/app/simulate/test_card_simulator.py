from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from ichnos.simulate.cards import CLEAN, SMALL, SPECIES, Visitor, simulate_card
from ichnos.simulate.insects import InsectStyle, simulate_insect_card
from ichnos.simulate.survey import write_reference, write_survey


def test_a_seed_fixes_the_card():
    first, again, other = (simulate_card(["Rattus rattus"], seed, SMALL) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert first.prints == again.prints != other.prints


@pytest.mark.parametrize("species", SPECIES)
def test_there_is_ink_at_every_true_pad(species):
    card = simulate_card([species], 3, replace(CLEAN, ink=(200, 20, 20)))
    pads = [card.pixels[int(each.y_mm * 200 / 25.4), int(each.x_mm * 200 / 25.4)] for each in card.prints]
    assert card.species == (species,)
    assert all(green < 170 < red for red, green, _ in pads)


def test_left_feet_lie_to_the_animals_left():
    prints = pd.DataFrame(simulate_card(["Mus musculus"], 4, CLEAN).prints)
    x_mm = prints.groupby(prints["foot"].str.split().str[0])["x_mm"].mean()
    walks_up_the_scan = np.sin(prints["heading_rad"]).mean() < 0
    assert (x_mm["left"] < x_mm["right"]) == walks_up_the_scan


def test_a_visitor_can_leave_one_whole_print():
    (only,) = simulate_card([Visitor("Rattus rattus", size=1, most_prints=1)], 0, CLEAN).prints
    assert only.whole
    assert 12 < only.width_mm < 20


def test_a_surveys_sheet_hides_the_truth_and_a_reference_sheet_gives_it(tmp_path):
    survey = write_survey(tmp_path / "survey", {"Motu": {"Mus musculus": 1}}, lines=1, tunnels=2, style=SMALL)
    reference = write_reference(tmp_path / "known", ["Rattus rattus", "none"], cards_each=1, style=SMALL)
    assert list(pd.read_csv(survey.sheet)) == ["file", "island", "line", "tunnel", "date"]
    assert set(survey.cards["species"]) == set(survey.prints["species"]) == {"Mus musculus"}
    assert list(pd.read_csv(reference.sheet)["species"]) == ["Rattus rattus", "none"]
    with Image.open(survey.scans / "card0002.jpg") as scan:
        assert scan.info["dpi"] == (200, 200)


def test_all_an_insects_ink_lies_in_the_true_boxes():
    card = simulate_insect_card(0, InsectStyle(grit_per_dm2=0, drags_per_stride=0))
    ink_mm = np.argwhere(card.pixels[..., 0] < 180)[:, None, ::-1] * 25.4 / card.dpi
    inside = (card.boxes_mm[:, :2] - 0.1 < ink_mm) & (ink_mm < card.boxes_mm[:, 2:] + 0.1)
    assert len(card.boxes_mm) > 8
    assert inside.all(axis=2).any(axis=1).all()
    assert inside.all(axis=2).any(axis=0).all()
