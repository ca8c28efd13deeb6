from collections import Counter

import numpy as np
import pytest

from ichnos.kernels.cards.evaluation import HeldOut, assign_folds, calibration, table_one
from ichnos.kernels.cards.records import Print, Reading, Verdict


def card(species, called, confirmed_mm=()):
    prints = tuple(Print(name, "left fore", 20 * index, 0, 0, 10, 0.9, ()) for index, name in enumerate(called))
    return HeldOut(tuple(species), Reading(Verdict("identified", (), 1, False, ""), prints), confirmed_mm)


def test_folds_share_out_each_species_and_never_split_a_group():
    labels = ["rat"] * 10 + ["mouse"] * 5
    assert set(Counter(zip(labels, assign_folds(range(15), labels, 5), strict=True)).items()) == {
        ((name, fold), cards) for name, cards in (("rat", 2), ("mouse", 1)) for fold in range(5)
    }
    groups = np.random.default_rng(0).integers(6, size=15).tolist()
    assert len(set(zip(groups, assign_folds(groups, labels, 3), strict=True))) == len(set(groups))


def test_table_one_on_a_case_worked_by_hand():
    cards = [
        card("a", "aaab"),
        card("a", "ab"),
        card("b", "bbbba", ((1, 1), (21, 0), (40, 2), (70, 30))),
        card("ab", "aa"),
    ]
    first, second = table_one(cards)
    assert first[:3] == ("a", 2, 6)
    assert first[3:] == pytest.approx((400 / 6, 80, 20, 200 / 6, np.nan, 50, 50), nan_ok=True)
    assert second[3:] == pytest.approx((60, 400 / 6, 200 / 6, 15, 25, 100, 0))


def test_calibration_bins_carry_wilson_intervals():
    low, high = calibration([0.5] * 2 + [0.85] * 10, [True, False] + [True] * 8 + [False] * 2)
    assert low[:3] == (2, 0.5, 0.5)
    assert high == pytest.approx((10, 0.85, 0.8, 0.4902, 0.9433), abs=1e-4)
