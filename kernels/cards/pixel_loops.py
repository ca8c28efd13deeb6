"""Compiled loops over pixels."""

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def darkest_channel(pixels: np.ndarray, gains: np.ndarray) -> np.ndarray:
    grey = np.empty(len(pixels) // 3, np.uint8)
    red, green, blue = gains[0], gains[1], gains[2]
    for i in range(len(grey)):
        darkest = min(np.uint32(pixels[3 * i] * red), np.uint32(pixels[3 * i + 1] * green))
        grey[i] = min(min(darkest, np.uint32(pixels[3 * i + 2] * blue)) >> 8, 255)
    return grey
