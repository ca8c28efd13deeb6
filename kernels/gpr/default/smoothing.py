"""Gaussian smoothing as a matrix product, which is the quickest way on arrays the size of a tile."""

import functools

import numpy as np


@functools.lru_cache(maxsize=128)
def gaussian(size: int, width: float, *, wrap: bool = False) -> np.ndarray:
    """A matrix whose product with ``size`` values gives their Gaussian means, ``width`` samples wide."""
    distance = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    if wrap:
        distance = np.minimum(distance, size - distance)
    weights = np.where(distance <= 4 * width, np.exp(-0.5 * np.minimum(distance / width, 4) ** 2), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def smooth(image: np.ndarray, down: float, across: float) -> np.ndarray:
    """Smooth the last two axes, by widths in samples."""
    rows = image.reshape(-1, image.shape[-1]) @ gaussian(image.shape[-1], across).T
    return gaussian(image.shape[-2], down) @ rows.reshape(image.shape)
