"""Rules found by bump hunting (section III-C), with Friedman and Fisher's patient rule induction method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.paper.labels import Labelled
from ichnos.kernels.gpr.paper.worms import Feature
from ichnos.kernels.gpr.records import Parameters


@dataclass(frozen=True)
class PrimSettings:
    bins: int = 128  # a box's sides lie at these quantiles; arches are a few in a hundred WORMs
    peel_share: float = 0.1  # patient enough to recover from a poor peel
    min_support: int = 20  # WORMs; the ratio in a smaller box is chance
    min_gain: float = 1.2  # covering stops at a score under this many times the baseline
    max_boxes: int = 6


PRIM = PrimSettings()


class Prim:
    """Boxes in feature space that maximise S = L × G, each found among the WORMs that earlier boxes left.

    L is the ratio of potential nest WORMs to background ones in the box. G is the share of the B-scans with potential
    nest WORMs that have one in the box. A box's relevance is S over the baseline, the L of the whole space.
    """

    def __init__(self, labelled: Labelled) -> None:
        worms = np.concatenate([labelled.nest, labelled.background]).T
        self._edges = np.sort(worms, axis=1)[:, np.arange(1, PRIM.bins) * worms.shape[1] // PRIM.bins]
        self._bins = np.array(
            [np.searchsorted(edges, values, "right") for edges, values in zip(self._edges, worms, strict=True)],
            np.uint8,
        )
        self._bscan = np.concatenate([labelled.nest_bscan, np.full(len(labelled.background), -1)]).astype(np.int32)
        self._baseline = len(labelled.nest) / len(labelled.background)

    def learn(self, chosen: Sequence[Feature]) -> Parameters:
        from ichnos.kernels.gpr.paper.prim_loops import peel

        bins, bscan = self._bins[list(chosen)], self._bscan
        bscans = int(bscan.max()) + 1
        boxes: list[Parameters] = []
        while len(boxes) < PRIM.max_boxes:
            sides, score = peel(np.ascontiguousarray(bins), bscan, bscans, PRIM.bins, PRIM.peel_share, PRIM.min_support)
            relevance = score / self._baseline
            if boxes and relevance < PRIM.min_gain:
                break
            limits = {
                feature.name.lower(): [
                    float(self._edges[feature, low - 1]) if low > 0 else None,
                    float(self._edges[feature, high]) if high < PRIM.bins - 1 else None,
                ]
                for feature, (low, high) in zip(chosen, sides, strict=True)
            }
            boxes.append({"limits": limits, "relevance": relevance})
            outside = ((bins < sides[:, :1]) | (bins > sides[:, 1:])).any(axis=0)
            bins, bscan = bins[:, outside], bscan[outside]
        return {"features": [feature.name.lower() for feature in chosen], "boxes": boxes}

    @staticmethod
    def weigh(features: np.ndarray, model: Parameters) -> np.ndarray:
        """The relevance of the first box that holds each WORM, or 0. A box includes its lower limits only."""
        weights = np.zeros(len(features))
        for box in reversed(model["boxes"]):
            inside = np.ones(len(features), bool)
            for name, (low, high) in box["limits"].items():
                values = features[:, Feature[name.upper()]]
                if low is not None:
                    inside &= values >= low
                if high is not None:
                    inside &= values < high
            weights[inside] = box["relevance"]
        return weights
