"""The tracking index: the mean, over a survey's lines, of the percentage of tunnels that were tracked."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# What a card says of one species. A tunnel with several scans takes the highest of theirs: half a card that cannot be
# read leaves the tunnel missing, unless the other half is tracked.
CLEAR, MISSING, UNRESOLVED, TRACKED = range(4)


@dataclass(frozen=True)
class IndexRules:
    # A badly disturbed tunnel was open for about half the night. Common practice, which no source of ours confirms.
    disturbed_deduction: float = 0.5
    # The SE uses the lines' sample SD, dividing by their number less this. Likewise unconfirmed.
    se_degrees_lost: int = 1
    upper_confidence: float = 0.95  # One-sided.

    def __post_init__(self) -> None:
        if not (
            0 <= self.disturbed_deduction <= 1 and self.se_degrees_lost in (0, 1) and 0 < self.upper_confidence < 1
        ):
            raise ValueError("The deduction is from 0 to 1, the degrees lost 0 or 1, and the confidence under 1.")

    def describe(self) -> list[str]:
        return [
            "The tracking index is the mean over lines of the percentage of available tunnels tracked.",
            f"A badly disturbed tunnel without the species' tracks takes {self.disturbed_deduction:g} off its line's "
            "available tunnels. Missing and unresolved tunnels are not available, and are never zeros.",
            f"The standard error is the lines' {'sample' if self.se_degrees_lost else 'population'} standard deviation "
            "over the root of their number. One line gives none.",
            f"The upper bound is a one-sided {self.upper_confidence:.0%} binomial limit, with unresolved tunnels taken "
            "as tracked, and widened where lines differ by more than chance.",
        ]


class Index(NamedTuple):
    """A value for each survey. ``cards`` counts tunnels; ``lines`` counts those with a tunnel available."""

    cards: np.ndarray
    tracked: np.ndarray
    unresolved: np.ndarray
    missing: np.ndarray
    index_pct: np.ndarray
    index_se_pct: np.ndarray
    upper_pct: np.ndarray
    available: np.ndarray
    lines: np.ndarray


def tracking_index(
    state: np.ndarray, disturbed: np.ndarray, line: np.ndarray, survey: np.ndarray, rules: IndexRules
) -> Index:
    """One species' index in every survey. What cannot be known is NaN.

    ``state``, ``disturbed`` and ``line`` have a value for each tunnel, and ``survey`` one for each line. Lines and
    surveys are numbered from 0.

    >>> state = np.array([TRACKED, CLEAR, CLEAR, MISSING])
    >>> index = tracking_index(state, np.zeros(4, bool), np.array([0, 0, 1, 1]), np.array([0, 0]), IndexRules())
    >>> float(index.index_pct[0]), float(index.index_se_pct[0])
    (25.0, 25.0)
    """
    counts = np.bincount(line * 4 + state, minlength=4 * len(survey)).reshape(-1, 4)
    deducted = rules.disturbed_deduction * np.bincount(line[disturbed & (state == CLEAR)], minlength=len(survey))
    available = counts[:, CLEAR] + counts[:, TRACKED] - deducted
    share, error, lines = _over_lines(counts[:, TRACKED], available, survey, rules)

    doubtful = counts[:, UNRESOLVED]
    most, most_error, _ = _over_lines(counts[:, TRACKED] + doubtful, available + doubtful, survey, rules)
    upper = _upper_bound(most, most_error, np.bincount(survey, available + doubtful), rules.upper_confidence)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(survey, values).astype(np.int64)

    return Index(
        cards=total(counts.sum(axis=1)),
        tracked=total(counts[:, TRACKED]),
        unresolved=total(doubtful),
        missing=total(counts[:, MISSING]),
        index_pct=100 * share,
        index_se_pct=100 * error,
        upper_pct=100 * upper,
        available=np.bincount(survey, available),
        lines=lines,
    )


def _over_lines(
    tracked: np.ndarray, available: np.ndarray, survey: np.ndarray, rules: IndexRules
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each survey's mean share, its standard error, and its number of lines."""
    usable = available > 0
    share = np.divide(tracked, available, out=np.zeros(len(usable)), where=usable)
    lines = np.bincount(survey, usable)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.bincount(survey, share) / lines
        squares = np.bincount(survey, np.where(usable, share - mean[survey], 0) ** 2)
        error = np.where(lines > 1, np.sqrt(squares / (lines - rules.se_degrees_lost) / lines), np.nan)
    return mean, error, lines.astype(np.int64)


def _upper_bound(share: np.ndarray, error: np.ndarray, tunnels: np.ndarray, confidence: float) -> np.ndarray:
    """Clopper and Pearson's limit, which is 1 - (1 - confidence)^(1/n) when none of n tunnels is tracked.

    Neighbouring tunnels share animals, so n is cut to the number of independent ones that would give this error.
    """
    from scipy.special import betaincinv

    with np.errstate(divide="ignore", invalid="ignore"):
        independent = np.fmin(tunnels, share * (1 - share) / error**2)
    return np.where(share >= 1, 1.0, betaincinv(share * independent + 1, (1 - share) * independent, confidence))
