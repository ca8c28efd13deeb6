"""Tuning the kernels' shape and widths (section III-F)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ichnos.kernels.gpr.paper.pooling import Kernels


@dataclass(frozen=True)
class TuningSettings:
    steps: tuple[tuple[str, float], ...] = (
        ("across_m", 1.3),
        ("down_m", 1.6),
        ("flatness", 1.15),
        ("radius_m", 1.6),
        ("hyperbola_wavelengths", 1.5),
    )
    max_steps: int = 2  # either way; beyond that a parameter would lose its physical meaning
    standard_errors: float = 1.0  # a step must gain this much across the nests, so that one nest cannot decide it


TUNING = TuningSettings()


def tune_kernels(misses_m: Callable[[Kernels], np.ndarray], kernels: Kernels) -> Kernels:
    """Descend the mean miss along one parameter at a time, multiplying or dividing it by its step."""
    misses = misses_m(kernels)
    for name, step in TUNING.steps:
        before = kernels
        for factor in (step, 1 / step):
            for _ in range(TUNING.max_steps):
                trial = replace(kernels, **{name: getattr(kernels, name) * factor})
                gains = misses - misses_m(trial)
                if gains.mean() <= TUNING.standard_errors * gains.std(ddof=1) / np.sqrt(len(gains)):
                    break
                kernels, misses = trial, misses - gains
            if kernels != before:
                break
    return kernels
