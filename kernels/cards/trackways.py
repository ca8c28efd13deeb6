"""Left from right, by where a print lies in its trackway."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class TrackwaySettings:
    fore_straddle: float = 1.2
    hind_straddle: float = 1.9
    """From the line of left feet to the line of right feet, in print widths. Hind feet fall outside the fore."""
    wander: float = 0.35
    drift: float = 0.15
    """A foot strays from its line by ``wander`` widths, and the line by ``drift`` for each width travelled."""
    reach: float = 4.0
    """In widths. Prints farther apart say little of each other."""
    toe_out: float = 3.5
    """Feet point a little outwards: the log odds of a right foot, per radian that it turns right of the trackway."""
    strangers: float = 0.3
    """The share of neighbours that belong to another crossing."""


SETTINGS = TrackwaySettings()


def right_odds(
    origins: np.ndarray, arms: np.ndarray, hind: np.ndarray, width_mm: float, from_shape: np.ndarray
) -> np.ndarray:
    """The log odds that each of one animal's prints is a right foot, given the odds from its shape alone.

    Each pair of prints that head the same way either shares a line or straddles the trackway. Belief propagation
    reconciles the pairs.
    """
    headings, places = (arms / abs(arms)).astype(np.complex64), (origins / width_mm).astype(np.complex64)
    apart = places - places[:, None]
    together = ((headings * headings[:, None].conj()).real > 0.3) / (
        1 + np.square((apart.real**2 + apart.imag**2) / SETTINGS.reach**2)
    )
    travel = together @ headings
    from_shape = from_shape + SETTINGS.toe_out * np.clip(np.angle(headings * travel.conj()), -0.5, 0.5)
    travel = travel + travel[:, None]
    apart *= travel.conj() / (abs(travel) + 1e-9)
    np.fill_diagonal(together, 0)

    spread = np.sqrt(SETTINGS.wander**2 + (SETTINGS.drift * apart.real) ** 2)
    share = (1 - SETTINGS.strangers) * together
    out = np.where(hind, SETTINGS.hind_straddle / 2, SETTINGS.fore_straddle / 2).astype(np.float32)
    same, across = out - out[:, None], out + out[:, None]
    lines = np.array([same, -across, across, -same])
    both_right, to_left, to_right, both_left = (
        share * np.exp(-0.5 * ((apart.imag - lines) / spread) ** 2) / spread + (1 - share) * 0.4
    )
    odds = from_shape = from_shape.astype(np.float32)
    messages = np.zeros(apart.shape, np.float32)
    for _ in range(4):
        right = 0.5 + 0.5 * np.tanh((odds - messages.T) / 2)
        told = np.log((right * both_right + (1 - right) * to_left) / (right * to_right + (1 - right) * both_left))
        messages = (messages + told) / 2
        odds = from_shape + messages.sum(axis=1)
    return odds
