from itertools import combinations, permutations

import numpy as np
import pytest

from ichnos.kernels.cards.paper.matching import TOLERANCES, Matcher
from ichnos.kernels.cards.paper.regions import BLOB
from ichnos.kernels.cards.paper.templates import FootTemplate, Scoring, most_representative
from ichnos.kernels.cards.paper.voting import vote
from ichnos.kernels.cards.records import Print


def template(bearings_deg=(-95, -25, 30, 75), distances=(7, 8, 8.5, 6.5), foot="right fore"):
    toes = np.array(distances) * np.exp(1j * np.radians(bearings_deg))
    return FootTemplate(
        "Rattus rattus", foot, np.array([[0, 0, 3, 3, 0], *([z.real, z.imag, 1.5, 1.5, 0] for z in toes)])
    )


def stamp(shape, at=30 + 40j, heading=0.0):
    places = at + (shape.ellipses[:, 0] + 1j * shape.ellipses[:, 1]) * np.exp(1j * heading)
    rows = zip(places.real, places.imag, *shape.ellipses[:, 2:].T, shape.areas_mm2, strict=True)
    return np.array(list(rows), BLOB)


@pytest.mark.parametrize("heading", [0, 1, 3, -2])
def test_a_print_matches_its_own_template_at_any_heading_and_a_mirror_swaps_its_side(heading):
    for shape, foot in ((template(), "right fore"), (template().mirrored(), "left fore")):
        blobs = stamp(shape, heading=heading)
        (match,) = Matcher([template()]).find_prints(blobs, Scoring())
        assert (match.pad, match.template.foot) == (0, foot)
        assert (match.score, match.heading_rad(blobs)) == pytest.approx((1, heading), abs=1e-4)


def test_the_score_is_the_weighted_mean_of_gaussians():
    one_tolerance_far = template(distances=(7 * np.exp(TOLERANCES.distance), 8, 8.5, 6.5))
    (match,) = Matcher([template()]).find_prints(stamp(one_tolerance_far), Scoring(distance=2))
    assert match.score == pytest.approx((2 * (3 + np.exp(-1)) / 4 + 1 + 1) / 4, abs=1e-4)


@pytest.mark.parametrize("gone", [[1], [3], [1, 5], [2, 3]])
def test_one_or_two_toes_may_be_missing(gone):
    hind = template((-110, -30, 0, 25, 85), (8, 9, 10, 9.5, 7), "right hind")
    (match,) = Matcher([hind]).find_prints(np.delete(stamp(hind), gone), Scoring())
    assert list(np.flatnonzero(match.toes < 0) + 1) == gone
    assert match.score == pytest.approx(TOLERANCES.missing_factor ** len(gone), abs=1e-4)


def test_two_prints_share_a_toe():
    first = stamp(template())
    toe = complex(*template().ellipses[2, :2])
    second = np.delete(stamp(template(), at=30 + 40j + 2 * toe, heading=np.pi), 2)
    matches = Matcher([template()]).find_prints(np.concatenate([first, second]), Scoring())
    assert sorted(match.pad for match in matches) == [0, 5]
    assert [match.toes[1] for match in matches] == [2, 2]


def best_of_every_combination(blobs, shape):
    offsets = (blobs["x_mm"] + 1j * blobs["y_mm"])[1:] - complex(blobs["x_mm"][0], blobs["y_mm"][0])
    best = 0
    for kept in (list(each) for size in (4, 3) for each in combinations(range(4), size)):
        for toes in map(list, permutations(range(len(offsets)), len(kept))):
            errors = (
                np.log(abs(offsets[toes]) / shape.distances_mm[kept]) / TOLERANCES.distance,
                np.log(blobs["area_mm2"][1:][toes] / shape.areas_mm2[1:][kept]) / TOLERANCES.area,
                (np.diff(np.angle(offsets[toes])) % (2 * np.pi) - np.diff(shape.bearings_rad[kept]))
                / TOLERANCES.angle_rad,
            )
            if max(abs(each).max() for each in errors) < 2:
                score = np.mean([np.exp(-(each**2)).mean() for each in errors])
                best = max(best, score * TOLERANCES.missing_factor ** (4 - len(kept)))
    return best


@pytest.mark.parametrize("seed", range(4))
def test_the_ordered_alignment_finds_the_best_of_every_combination(seed):
    random = np.random.default_rng(seed)
    blobs = np.concatenate([stamp(template()), stamp(template(), heading=0.4)[1:3]])
    for field, scatter in (("x_mm", 0.5), ("y_mm", 0.5), ("area_mm2", 0.3)):
        blobs[field] += random.normal(0, scatter, len(blobs))
    (match,) = Matcher([template()]).match(blobs, Scoring(threshold=0.1), np.array([0]))
    slowly = max(best_of_every_combination(blobs, each) for each in (template(), template().mirrored()))
    assert match.score == pytest.approx(slowly, abs=1e-4)


def test_the_odd_print_is_the_least_representative_whatever_the_sizes_and_sides():
    alike, odd = [template(), template().scaled(1.4), template().mirrored()], template((-60, -5, 50, 110))
    assert set(most_representative([odd, *alike], 3)) == set(alike)


def test_the_end_toe_line_cuts_or_lies_behind_a_rats_pad_and_passes_before_a_stoats():
    assert template((-100, -25, 25, 100)).passes_end_toe_rule()
    assert template((-82, -25, 25, 82)).passes_end_toe_rule()
    assert not template((-60, -25, 25, 60)).passes_end_toe_rule()


@pytest.mark.parametrize(
    ("names", "species", "review"),
    [
        (["Rattus rattus"] * 5 + ["Rattus exulans"], ("Rattus rattus",), False),
        (["Rattus rattus"] * 6 + ["Rattus exulans"] * 4, ("Rattus rattus",), True),
        (["Mus musculus"] * 20 + ["Rattus rattus"], ("Mus musculus",), True),
        (["Rattus rattus"], ("Rattus rattus",), True),
    ],
)
def test_the_majority_names_the_card_and_doubt_goes_to_review(names, species, review):
    verdict = vote([Print(name, "left fore", 0, 0, 0, 10, 0.9, ()) for name in names])
    assert (verdict.species, verdict.review) == (species, review)
