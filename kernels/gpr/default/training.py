"""Train the network on grids whose whole truth is known, which only simulated ones are."""

import warnings
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.model import Kind, Ranker, standardised
from ichnos.kernels.gpr.records import Evidence, Parameters


@dataclass(frozen=True)
class TrainingSettings:
    on_nest_m: float = 0.15  # a clutch's radius
    off_nest_m: float = 0.2  # a focus between the two is neither right nor wrong
    on_other_m: float = 0.08  # sideways; a depth is half again as uncertain
    networks: int = 4  # their mean is steadier, and better calibrated, than any one
    units: int = 32
    decay: float = 0.05
    epochs: int = 25


TRAINING = TrainingSettings()


def label_foci(evidence: Evidence, nests_m: np.ndarray, others_m: np.ndarray, speed_m_per_ns: float) -> np.ndarray:
    """Each focus's ``Kind``, or -1 if in doubt. Nests' tops and other objects' parts are rows of x, y and depth."""
    foci = evidence["foci"]

    def gaps_m(places_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x_m, y_m, depth_m = places_m.reshape(-1, 3).T
        return np.hypot(foci[:, :1] - x_m, foci[:, 1:2] - y_m), foci[:, 2:3] * speed_m_per_ns / 2 - depth_m

    labels = np.full(len(foci), Kind.CLUTTER)
    aside_m, below_m = gaps_m(others_m)
    labels[(np.hypot(aside_m, below_m / 1.5) < TRAINING.on_other_m).any(axis=1)] = Kind.OTHER
    aside_m, below_m = gaps_m(nests_m)
    labels[(aside_m < TRAINING.off_nest_m).any(axis=1)] = -1
    within = np.abs(below_m - TRAINING.on_nest_m) < 2 * TRAINING.on_nest_m
    labels[((aside_m < TRAINING.on_nest_m) & within).any(axis=1)] = Kind.NEST
    return labels


def train_network(features: np.ndarray, labels: np.ndarray) -> Parameters:
    """Several one-layer networks, averaged by setting their units side by side."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    features, labels = features[labels >= 0], labels[labels >= 0]
    centre, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-3)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
        networks = [
            MLPClassifier(
                (TRAINING.units,),
                alpha=TRAINING.decay,
                batch_size=min(256, len(labels)),
                max_iter=TRAINING.epochs,
                random_state=seed,
            ).fit(standardised(features, centre, scale), labels)
            for seed in range(TRAINING.networks)
        ]
    hidden = np.hstack([np.vstack([net.coefs_[0], net.intercepts_[0]]) for net in networks])
    output = np.vstack([*(net.coefs_[1] for net in networks), sum(net.intercepts_[1] for net in networks)])
    return Ranker.untaught(centre, scale, hidden, output / len(networks)).parameters()
