"""Train the network on grids whose whole truth is known, which only simulated ones are."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.model import Ranker, standardised
from ichnos.kernels.gpr.records import Evidence, Parameters


@dataclass(frozen=True)
class TrainingSettings:
    on_nest_m: float = 0.15  # a clutch's radius
    off_nest_m: float = 0.2  # a focus between the two is neither right nor wrong
    networks: int = 4  # their mean is steadier, and better calibrated, than any one
    units: int = 32
    decay: float = 0.05
    epochs: int = 25


TRAINING = TrainingSettings()


def label_foci(evidence: Evidence, nests: Iterable[tuple[float, float, float]], speed_m_per_ns: float) -> np.ndarray:
    """1 for a focus on a nest (x_m, y_m, depth_m), 0 for one off every nest, and NaN for one in doubt."""
    foci = evidence["foci"]
    labels = np.zeros(len(foci))
    for x_m, y_m, depth_m in nests:
        aside_m = np.hypot(foci[:, 0] - x_m, foci[:, 1] - y_m)
        below_m = foci[:, 2] * speed_m_per_ns / 2 - depth_m - TRAINING.on_nest_m
        labels[aside_m < TRAINING.off_nest_m] = np.nan
        labels[(aside_m < TRAINING.on_nest_m) & (np.abs(below_m) < 2 * TRAINING.on_nest_m)] = 1
    return labels


def train_network(features: np.ndarray, labels: np.ndarray) -> Parameters:
    """Several one-layer networks, averaged by setting their units side by side."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    features, labels = features[~np.isnan(labels)], labels[~np.isnan(labels)]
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
    output = np.append([net.coefs_[1] for net in networks], sum(net.intercepts_[1] for net in networks)) / len(networks)
    return Ranker.untaught(centre, scale, hidden, output).parameters()
