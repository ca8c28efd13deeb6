"""ART2 clustering, in the Euclidean form that Shin et al. use."""

import numpy as np


def cluster_art2(points: np.ndarray, vigilance: float, most_passes: int = 20) -> np.ndarray:
    """A cluster number for each point.

    In turn, each point joins the nearest cluster if that is nearer than ``vigilance``, and moves its centre to the
    mean of its members; otherwise it founds a cluster. Passes repeat, from the last centres, until nothing changes.

    >>> cluster_art2(np.array([[0, 0], [9, 0], [1, 0], [2.4, 0], [9, 1]]), 2).tolist()
    [0, 1, 0, 0, 1]
    """
    places = points[:, 0] + 1j * points[:, 1]
    centres, labels = np.empty(2 * len(places), complex), np.full(len(places), -1)
    count = 0
    for _ in range(most_passes):
        before, members = labels.copy(), np.zeros(len(centres), int)
        for index, place in enumerate(places):
            distances = np.abs(centres[:count] - place)
            winner = int(distances.argmin()) if count and distances.min() < vigilance else count
            centres[winner] = (
                place if winner == count else (place + centres[winner] * members[winner]) / (members[winner] + 1)
            )
            count = max(count, winner + 1)
            members[winner] += 1
            labels[index] = winner
        used, labels = np.unique(labels, return_inverse=True)
        count = len(used)
        centres[:count] = centres[used]
        if np.array_equal(before, labels):
            break
    return labels
