"""The model that gives each focus its odds of being a nest: a small network, plus what digs have taught.

The network is trained once, on simulated beaches, and never changes. Digs move a linear correction on top of it, under
a Gaussian prior, so one dig nudges the ranking and fifty can overrule the simulator.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.default.features import FEATURE_COUNT
from ichnos.kernels.gpr.records import Evidence, Example, Parameters


class Kind(IntEnum):
    """The network's outputs."""

    CLUTTER = 0
    OTHER = 1  # a real object, but no nest
    NEST = 2


@dataclass(frozen=True)
class LearningSettings:
    unlike_simulated: float = 0.1  # the chance that a clear object is a clutch that looks like none in the simulator
    half_clear: float = 4.0  # the prominence that earns half that chance: clutter alone often reaches it
    faint: float = 2.0  # a prominence that halves the odds: the network has seen too few fainter foci to judge them
    usual_area_m2: float = 6.0  # of a grid laid round one body pit, like those that the network was trained on
    area_power: float = 0.5  # a larger grid holds more nests, but fewer to the square metre: about 16 in 50 by 50 m
    most_deviations: float = 4.0  # a feature beyond anything simulated counts as merely extreme
    hole_m: float = 0.22  # a hole lays bare what is this near its centre
    undug_weight: float = 0.5  # the other foci of a grid with a nest are likely, not known, to be something else
    hardest: int = 16  # of a grid's undug foci; the rest are too unlikely to teach anything
    base_rate_spread: float = 0.7  # prior standard deviations, in log-odds: of the beach's share of nests,
    trust_spread: float = 0.15  # of the weight given to the network,
    feature_spread: float = 0.1  # of each feature's weight,
    depth_spread: float = 0.9  # and of the liking for each depth
    depths_m: tuple[float, ...] = (0.12, 0.18, 0.27, 0.4, 0.6, 0.9)  # steps of half: the spread of a species' nests
    widths: tuple[float, ...] = (0.6, 1.5, 4.0)  # times those: for a beach like the simulator's, and ever less so
    width_chances: tuple[float, ...] = (0.6, 0.35, 0.05)
    newton_steps: int = 20


LEARNING = LearningSettings()
_SPREADS = np.repeat(
    [LEARNING.base_rate_spread, LEARNING.trust_spread, LEARNING.feature_spread, LEARNING.depth_spread],
    [1, 1, FEATURE_COUNT, len(LEARNING.depths_m)],
)


_ONE_FOCUS = {"features": np.ones((1, FEATURE_COUNT)), "foci": np.ones((1, 5)), "ends_m": np.zeros((1, 2, 2))}


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


def standardised(features: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.clip((features - centre) / scale, -LEARNING.most_deviations, LEARNING.most_deviations)


@dataclass(frozen=True)
class Ranker:
    centre: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray  # (feature and a last row of biases, unit)
    output: np.ndarray  # (unit and a last row of biases, kind)
    correction: np.ndarray

    @classmethod
    def untaught(cls, centre: np.ndarray, scale: np.ndarray, hidden: np.ndarray, output: np.ndarray) -> "Ranker":
        return cls(centre, scale, hidden, output, np.zeros(len(_SPREADS)))

    @classmethod
    def from_parameters(cls, parameters: Parameters | None) -> "Ranker":
        if parameters is None:
            raise CannotFitError("the model has no part for the default method; use the starter model, or train again")
        try:
            ranker = cls(**{name: np.array(values, float) for name, values in parameters.items()})
            trial = ranker.log_odds(_ONE_FOCUS)
            if trial.shape != (1,) or not np.isfinite(trial).all():
                raise ValueError(trial)
        except (TypeError, ValueError, IndexError, AttributeError) as error:
            raise CannotFitError(
                "the model's default part is damaged or from another version; train it again"
            ) from error
        return ranker

    def parameters(self) -> Parameters:
        # Rounding keeps the file small, and a model's id the same from one processor to the next.
        return {name: np.round(values.astype(float), 4).tolist() for name, values in vars(self).items()}

    def terms(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """The network's log-odds for each focus, and the terms (focus, term) that the correction weighs."""
        features = standardised(evidence["features"], self.centre, self.scale)
        logits = np.maximum(features @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1]
        clutter, other, nest = logits.T
        _, _, times_ns, speeds, prominences = evidence["foci"].T
        share = LEARNING.unlike_simulated * prominences / (prominences + LEARNING.half_clear)
        network = np.logaddexp(nest, other + np.log(share)) - np.logaddexp(clutter, other + np.log1p(-share))
        network -= np.log1p((LEARNING.faint / prominences) ** 2)
        area_m2 = np.prod(np.ptp(evidence["ends_m"], axis=(0, 1)))
        network -= LEARNING.area_power * np.log(max(area_m2 / LEARNING.usual_area_m2, 1))
        likings = np.exp(-0.5 * (np.log(np.divide.outer(times_ns * speeds / 2, LEARNING.depths_m)) / 0.3) ** 2)
        return network, np.column_stack([np.ones_like(network), network, features, likings])

    def log_odds(self, evidence: Evidence) -> np.ndarray:
        network, terms = self.terms(evidence)
        return network + terms @ self.correction


class _Lessons(NamedTuple):
    """The foci that digs say something of."""

    log_odds: np.ndarray  # before learning
    terms: np.ndarray
    is_nest: np.ndarray
    weights: np.ndarray


def fit(examples: Sequence[Example], start: Parameters | None) -> Parameters:
    """The most probable correction given the digs.

    How unlike the simulator this beach is, is not known beforehand. So priors of several widths are tried, and their
    corrections averaged by how well each foretold the digs.
    """
    ranker = Ranker.from_parameters(start)
    by_grid = [_lessons(example, ranker) for example in examples if len(example.evidence["foci"])]
    if not by_grid:
        return ranker.parameters()
    lessons = _Lessons(*map(np.concatenate, zip(*by_grid, strict=True)))
    changes, log_evidences = zip(*(_regress(lessons, width * _SPREADS) for width in LEARNING.widths), strict=True)
    beliefs = np.exp(np.array(log_evidences) - max(log_evidences)) * LEARNING.width_chances
    return replace(ranker, correction=ranker.correction + beliefs @ np.array(changes) / beliefs.sum()).parameters()


def _regress(lessons: _Lessons, spreads: np.ndarray) -> tuple[np.ndarray, float]:
    """Logistic regression by Newton's method, and Laplace's approximation to the logarithm of its evidence."""
    before, terms, is_nest, weights = lessons
    terms, change = terms * spreads, np.zeros(len(spreads))

    def cost(trial: np.ndarray) -> float:
        log_odds = before + terms @ trial
        return weights @ (np.logaddexp(0, log_odds) - is_nest * log_odds) + trial @ trial / 2

    for _ in range(LEARNING.newton_steps):
        chances = probabilities(before + terms @ change)
        curvature = (terms.T * (weights * chances * (1 - chances))) @ terms + np.eye(len(spreads))
        step = np.linalg.solve(curvature, terms.T @ (weights * (chances - is_nest)) + change)
        change = min((change - step / 4**k for k in range(5)), key=cost)
        if np.abs(step).max() < 1e-5:
            break
    return change * spreads, -cost(change) - np.linalg.slogdet(curvature).logabsdet / 2


def _lessons(example: Example, ranker: Ranker) -> _Lessons:
    """A dig labels the likeliest focus under it. Where every hole was empty, a nest may still lie elsewhere."""
    network, terms = ranker.terms(example.evidence)
    log_odds = network + terms @ ranker.correction
    is_nest, weights, dug = np.zeros(len(network)), np.zeros(len(network)), np.zeros(len(network), bool)
    for dig in sorted(example.digs, key=lambda dig: (not dig.nest, dig)):
        under = ~dug & (np.hypot(*(example.evidence["foci"][:, :2] - dig[:2]).T) <= LEARNING.hole_m)
        if under.any():
            likeliest = np.where(under, log_odds, -np.inf).argmax()
            is_nest[likeliest], weights[likeliest] = dig.nest, 1
        dug |= under
    if is_nest.any():
        order = np.argsort(-log_odds, kind="stable")
        weights[order[~dug[order]][: LEARNING.hardest]] = LEARNING.undug_weight
    used = weights > 0
    return _Lessons(log_odds[used], terms[used], is_nest[used], weights[used])
