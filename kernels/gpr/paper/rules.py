"""Rule-based classification (section III-B): fixed limits on a WORM's features."""

from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.paper.worms import Feature
from ichnos.kernels.gpr.records import DepthBand


@dataclass(frozen=True)
class Rules:
    """The paper's limits, in our square pixels.

    Its pixels are 3 mm deep, and it does not say how wide. We take 9 mm, near the usual trace spacing at 800 MHz, so
    its ratios of height to width are three times ours.
    """

    min_pixels: int = 20  # twice the paper's: on a filtered lattice, noise makes WORMs up to a wavelength long
    min_rise: float = 0.12 / 3
    surface_pixels: int = 100
    surface_aspect: float = 0.1 / 3
    surface_depth_m: float = 0.335  # 110 of its pixels


RULES = Rules()


def follows_rules(features: np.ndarray, band: DepthBand) -> np.ndarray:
    """Which WORMs are long enough, arched, no deeper than the band (the paper's 2.5 ft), and not the surface's echo."""
    pixels, depth_m = features[:, Feature.PIXELS], features[:, Feature.MEAN_DEPTH]
    surface = (
        (pixels > RULES.surface_pixels)
        & (features[:, Feature.ASPECT] < RULES.surface_aspect)
        & (depth_m < RULES.surface_depth_m)
    )
    arched = features[:, Feature.RISE] > RULES.min_rise
    return (pixels > RULES.min_pixels) & arched & (depth_m <= band.max_m) & ~surface
