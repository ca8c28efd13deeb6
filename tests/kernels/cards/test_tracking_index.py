import numpy as np
import pytest
from scipy.stats import binom

from ichnos.kernels.cards.tracking_index import CLEAR, MISSING, TRACKED, UNRESOLVED, IndexRules, tracking_index

STATES = {".": CLEAR, "d": CLEAR, "T": TRACKED, "D": TRACKED, "m": MISSING, "?": UNRESOLVED}


def index_of(*lines, **rules):
    """One survey, a letter a tunnel. ``d`` is disturbed, and ``D`` disturbed but tracked."""
    letters = "".join(lines)
    index = tracking_index(
        np.array([STATES[letter] for letter in letters]),
        np.array([letter in "dD" for letter in letters]),
        np.repeat(np.arange(len(lines)), [len(line) for line in lines]),
        np.zeros(len(lines), int),
        IndexRules(**rules),
    )
    return index._make(values[0] for values in index)


def test_the_worked_case():
    index = index_of("TTT.......", "..........", "TTTDdd....")
    assert (index.index_pct, index.index_se_pct) == pytest.approx((24.81, 13.09), abs=0.005)
    assert (index.cards, index.tracked, index.available, index.lines) == (30, 7, 29, 3)


def test_the_unconfirmed_rules_are_settings():
    index = index_of("Tdd.", "....", disturbed_deduction=1, se_degrees_lost=0)
    assert (index.index_pct, index.index_se_pct) == pytest.approx((25, 25 / 2**0.5))
    assert "takes 1 off" in " ".join(IndexRules(disturbed_deduction=1).describe())


def test_missing_and_unresolved_tunnels_are_not_zeros():
    index = index_of("T.m?", "mmmm")
    assert (index.index_pct, index.lines, index.missing, index.unresolved) == (50, 1, 5, 1)
    assert np.isnan(index.index_se_pct)


def test_a_survey_that_was_not_read_has_no_index():
    index = index_of("mm", "m")
    assert np.isnan([index.index_pct, index.index_se_pct, index.upper_pct]).all()


@pytest.mark.parametrize("tracked", [0, 1, 4])
def test_the_upper_bound_makes_so_few_tracks_a_one_in_twenty_chance(tracked):
    index = index_of(*[("T" * tracked).ljust(10, ".")] * 3)
    assert index.index_se_pct == pytest.approx(0)
    assert binom.cdf(3 * tracked, 30, index.upper_pct / 100) == pytest.approx(0.05)


def test_the_upper_bound_allows_for_patchy_lines_and_unresolved_tunnels():
    even = index_of("TT....", "TT....", "TT....")
    assert index_of("TTTTTT", "......", "......").upper_pct > even.upper_pct
    assert index_of("??....", "??....", "??....").upper_pct == pytest.approx(even.upper_pct)
    assert index_of("TT", "T?").upper_pct == 100
