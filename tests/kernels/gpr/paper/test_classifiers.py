import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ichnos.kernels.gpr.paper.labels import Labelled
from ichnos.kernels.gpr.paper.prim import Prim
from ichnos.kernels.gpr.paper.rules import follows_rules
from ichnos.kernels.gpr.paper.spectral import Spectral, spectral_scores
from ichnos.kernels.gpr.paper.worms import Feature
from ichnos.kernels.gpr.records import DepthBand

TWO = [Feature.ASPECT, Feature.RISE]


def table(rng, count, aspect=(0, 1), rise=(0, 1)):
    features = rng.random((count, 11)).astype(np.float32)
    features[:, Feature.ASPECT], features[:, Feature.RISE] = rng.uniform(*aspect, count), rng.uniform(*rise, count)
    return features


@pytest.mark.parametrize(
    ("pixels", "depth_m", "aspect", "rise", "is_nest"),
    [
        (60, 0.5, 0.2, 0.1, True),
        (12, 0.5, 0.2, 0.1, False),
        (60, 0.9, 0.2, 0.1, False),
        (60, 0.5, 0.2, 0.01, False),
        (300, 0.1, 0.02, 0.1, False),
    ],
    ids=["arch", "short", "too deep", "straight", "surface"],
)
def test_each_rule(pixels, depth_m, aspect, rise, is_nest):
    features = np.array([[pixels, depth_m, aspect, 0, rise, 0, 0, 0, 0, 0, 0]])
    assert follows_rules(features, DepthBand(0.2, 0.76)).tolist() == [is_nest]


def test_prim_covers_two_bumps_and_scores_each_as_the_paper_defines():
    rng = np.random.default_rng(0)
    bumps = table(rng, 900, (0.1, 0.3), (0.6, 0.8)), table(rng, 400, (0.7, 0.9), (0.1, 0.3))
    nest, background = np.concatenate([*bumps, table(rng, 700)]), table(rng, 8000)
    bscan = rng.integers(0, 200, len(nest))
    model = Prim(Labelled(nest, background, bscan)).learn(TWO)

    assert all((Prim.weigh(bump, model) > 0).mean() > 0.8 for bump in bumps)
    assert (Prim.weigh(background, model) > 0).mean() < 0.12
    first = {"boxes": model["boxes"][:1]}
    in_nest, in_background = Prim.weigh(nest, first) > 0, Prim.weigh(background, first) > 0
    score = in_nest.sum() / (in_background.sum() + 1) * len(set(bscan[in_nest])) / 200
    assert first["boxes"][0]["relevance"] == pytest.approx(score / (2000 / 8000))


def test_prim_prefers_a_bump_on_many_bscans_to_a_purer_one_on_a_single_bscan():
    rng = np.random.default_rng(1)
    general, freak = table(rng, 400, (0.0, 0.2)), table(rng, 800, (0.8, 1.0))
    bscan = np.concatenate([rng.integers(0, 30, 400), np.zeros(800, int)])
    model = Prim(Labelled(np.concatenate([general, freak]), table(rng, 5000), bscan)).learn([Feature.ASPECT])
    assert model["boxes"][0]["limits"]["aspect"][1] <= 0.21
    assert not Prim.weigh(freak, model).any()


def test_spectral_matches_scipys_distance_and_scikit_learns_discriminant():
    rng = np.random.default_rng(2)
    mixing = np.eye(11) + 0.2 * rng.normal(size=(11, 11))
    background, nest = rng.normal(size=(1500, 11)) @ mixing, rng.normal(0.5, 2, size=(1500, 11)) @ mixing
    model = Spectral(Labelled(nest, background, np.zeros(1500, int))).learn(TWO)
    worms = np.concatenate([nest, background])
    scores = spectral_scores(worms[:, TWO].T, np.array(model["mean"]), np.array(model["components"]))

    inverse = np.linalg.inv(np.cov(background[:, TWO].T))
    assert scores[-1, 0] == pytest.approx(mahalanobis(worms[0, TWO], background[:, TWO].mean(axis=0), inverse))
    expected = LinearDiscriminantAnalysis().fit(scores.T, np.arange(3000) < 1500).predict(scores.T)
    assert (Spectral.weigh(worms, model) == expected).mean() > 0.998


def test_spectral_drops_a_component_that_only_repeats_another():
    rng = np.random.default_rng(3)
    nest, background = table(rng, 100), table(rng, 100)
    background[:, Feature.RISE] = 2 * background[:, Feature.ASPECT]
    assert len(Spectral(Labelled(nest, background, np.zeros(100, int))).learn(TWO)["components"]) == 1
