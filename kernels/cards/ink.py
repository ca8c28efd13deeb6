"""One channel in which ink of any colour is dark."""

import numpy as np


def ink_grey(rgb: np.ndarray) -> np.ndarray:
    """Reduce ``uint8[height, width, 3]`` to the channel that the ink absorbs most, pixel by pixel.

    The channels are first balanced so that the paper is grey. Otherwise faint blue ink would vanish on brown card,
    whose blue channel is dark already. A grey scan comes back unchanged.

    >>> card = np.full((4, 4, 3), (200, 160, 100), np.uint8)
    >>> card[0, 0] = (100, 120, 100)
    >>> ink_grey(card)[0].tolist()
    [100, 200, 200, 200]
    """
    from ichnos.kernels.cards.pixel_loops import darkest_channel

    paper = _paper_colour(rgb)
    gains = np.rint(256 * paper.max() / paper).astype(np.uint32)
    pixels = np.ascontiguousarray(rgb).reshape(-1).view()
    pixels.flags.writeable = False  # Pillow's arrays are read-only, and one signature compiles once.
    return darkest_channel(pixels, gains).reshape(rgb.shape[:2])


def _paper_colour(rgb: np.ndarray) -> np.ndarray:
    """The median colour of a sample of pixels, leaving out the ink pad and other dark areas."""
    step = max(1, max(rgb.shape[:2]) // 100)
    sample = rgb[::step, ::step].reshape(-1, 3)
    brightness = sample.sum(axis=1)
    paper = np.median(sample[brightness >= 0.5 * np.quantile(brightness, 0.9)], axis=0)
    return np.maximum(paper, max(paper.max() / 4, 1))  # A channel that the paper absorbs holds mostly noise.
