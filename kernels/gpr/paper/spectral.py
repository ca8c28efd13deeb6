"""Spectral scores (section III-D): how far a WORM lies from the background's, and a linear boundary on that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.paper.labels import Labelled
from ichnos.kernels.gpr.paper.worms import Feature
from ichnos.kernels.gpr.records import Parameters


@dataclass(frozen=True)
class SpectralSettings:
    variance_kept: float = 0.99  # the last components are differences between near-copies, such as two depths
    ridge: float = 1e-3  # keeps the discriminant finite when the distance follows a single component


SPECTRAL = SpectralSettings()


class Spectral:
    """PCA of the background, Mahalanobis distance along its top components, then Fisher's discriminant (LDA).

    The paper does not say what its LDA sees. Ours sees the distance and its signed parts, because the distance alone
    cannot tell an arch from a bowl. It is refitted dozens of times in one stepwise selection, so it works from
    covariances directly.
    """

    def __init__(self, labelled: Labelled) -> None:
        self._nest, self._background = labelled.nest.T.astype(float), labelled.background.T.astype(float)

    def learn(self, chosen: Sequence[Feature]) -> Parameters:
        nest, background = self._nest[list(chosen)], self._background[list(chosen)]
        mean, spread = background.mean(axis=1), np.maximum(background.std(axis=1), 1e-9)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(background)) / np.outer(spread, spread))
        variances, axes = np.maximum(variances[::-1], 1e-9), axes[:, ::-1]
        top = 1 + int(np.searchsorted(variances.cumsum(), SPECTRAL.variance_kept * variances.sum()))
        components = (axes[:, :top] / np.sqrt(variances[:top])).T / spread

        nest, background = (spectral_scores(worms, mean, components) for worms in (nest, background))
        within = (np.cov(nest) + np.cov(background)) / 2 + SPECTRAL.ridge * np.eye(top + 1)
        nest_mean, background_mean = nest.mean(axis=1), background.mean(axis=1)
        normal = np.linalg.solve(within, nest_mean - background_mean)
        normal /= max(math.sqrt(normal @ within @ normal), 1e-12)
        return {
            "features": [feature.name.lower() for feature in chosen],
            "mean": mean.tolist(),
            "components": components.tolist(),
            "normal": normal.tolist(),
            "boundary": float(normal @ (nest_mean + background_mean) / 2),
        }

    @staticmethod
    def weigh(features: np.ndarray, model: Parameters) -> np.ndarray:
        """Which WORMs lie on the nests' side of the boundary."""
        chosen = features.T[[Feature[name.upper()] for name in model["features"]]]
        scores = spectral_scores(chosen, np.array(model["mean"]), np.array(model["components"]))
        return np.array(model["normal"]) @ scores > model["boundary"]


def spectral_scores(worms: np.ndarray, mean: np.ndarray, components: np.ndarray) -> np.ndarray:
    """For (feature, worm), the signed distance along each component, and in a last row the Mahalanobis distance."""
    along = components @ (worms - mean[:, None])
    return np.vstack([along, np.sqrt(np.einsum("ij,ij->j", along, along))])
