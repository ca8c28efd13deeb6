"""The compiled loop of ``prim.py``."""

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def peel(
    bins: np.ndarray, bscan: np.ndarray, bscans: int, levels: int, share: float, min_support: int
) -> tuple[np.ndarray, float]:
    """Shrink a box one side at a time, always by the peel that leaves the best L × G, and return the best box met.

    ``bins`` is (feature, worm), and ``bscan`` is -1 for background. The box is each feature's first and last bin.
    """
    features, size = bins.shape
    inside = np.empty(size, np.int32)
    counts = np.zeros((features, levels, 2), np.int32)  # of background and of nest WORMs
    nests = 0
    for worm in range(size):
        inside[worm] = worm
        nests += bscan[worm] >= 0
        for feature in range(features):
            counts[feature, bins[feature, worm], int(bscan[worm] >= 0)] += 1
    box, best_box = np.zeros((features, 2), np.int32), np.zeros((features, 2), np.int32)
    for feature in range(features):
        box[feature, 1] = best_box[feature, 1] = levels - 1
    best_score = 0.0
    kept_at = np.zeros(bscans, np.int32)
    trial = 0
    while True:
        score, chosen, chosen_side, chosen_limit = -1.0, 0, 0, 0
        for feature in range(features):
            for side in range(2):
                step, limit, lost_nests, lost = 1 - 2 * side, box[feature, side], 0, 0
                while lost < share * size and limit != box[feature, 1 - side]:
                    lost_nests += counts[feature, limit, 1]
                    lost += counts[feature, limit, 0] + counts[feature, limit, 1]
                    limit += step
                if lost == 0 or size - lost < min_support:
                    continue
                # One more background WORM keeps a pure box's ratio finite.
                ratio = (nests - lost_nests) / (size - lost - nests + lost_nests + 1)
                if ratio <= score:  # G is at most 1
                    continue
                trial += 1
                covered = 0
                for index in range(size):
                    worm = inside[index]
                    if bscan[worm] < 0:  # nest WORMs come first
                        break
                    if (bins[feature, worm] - limit) * step >= 0:
                        covered += kept_at[bscan[worm]] != trial
                        kept_at[bscan[worm]] = trial
                if ratio * covered / bscans > score:
                    score, chosen, chosen_side, chosen_limit = ratio * covered / bscans, feature, side, limit
        if score < 0:
            return best_box, best_score
        box[chosen, chosen_side] = chosen_limit
        if score > best_score:
            best_score = score
            for feature in range(features):
                best_box[feature, 0], best_box[feature, 1] = box[feature, 0], box[feature, 1]
        left = 0
        for index in range(size):
            worm = inside[index]
            if box[chosen, 0] <= bins[chosen, worm] <= box[chosen, 1]:
                inside[left] = worm
                left += 1
            else:
                nests -= bscan[worm] >= 0
                for feature in range(features):
                    counts[feature, bins[feature, worm], int(bscan[worm] >= 0)] -= 1
        size = left
