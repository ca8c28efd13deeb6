import functools

import numpy as np
import pytest

from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import DEFAULT
from ichnos.simulate.cards import SMALL, simulate_card

TRAINED = ("Mus musculus", "Rattus exulans", "Rattus rattus", "Rattus norvegicus", "Mustela erminea")


@pytest.fixture(scope="session")
def crossed():
    """The simulated card that some visitors crossed, and its marks. Tests must not change them."""

    @functools.cache
    def cross(*visitors, seed=0, style=SMALL):
        card = simulate_card(visitors, seed, style)
        return card, DEFAULT.find_marks(card.pixels[..., 1], (card.dpi, card.dpi))

    return cross


@pytest.fixture(scope="session")
def trained_on(crossed):
    """A library from four cards of each species, each crossed twice. Their seeds start at 1000."""

    @functools.cache
    def train(*names):
        cards = [crossed(name, name, seed=1000 + 10 * len(name) + n)[1] for name in names for n in range(4)]
        return Library("trained", {"default": DEFAULT.train(cards, [(n,) for n in names for _ in range(4)], None)})

    return train


@pytest.fixture(scope="session")
def trained(trained_on):
    return trained_on(*TRAINED)


@pytest.fixture(scope="session")
def drawn():
    """Grainless paper of 80 by 120 mm, with discs given as x, y and radius in mm."""

    def draw(discs, dpi=200, ink=40, paper=230):
        y, x = (np.mgrid[: round(120 / 25.4 * dpi), : round(80 / 25.4 * dpi)] + 0.5) * 25.4 / dpi
        grey = np.full(x.shape, paper, np.uint8)
        for x_mm, y_mm, radius_mm in discs:
            rows = slice(max(int((y_mm - radius_mm) / 25.4 * dpi), 0), int((y_mm + radius_mm) / 25.4 * dpi) + 1)
            grey[rows][np.hypot(x[rows] - x_mm, y[rows] - y_mm) < radius_mm] = ink
        return grey

    return draw
