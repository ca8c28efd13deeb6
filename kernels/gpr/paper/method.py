"""The paper's three methods. They differ only in how a WORM is classified."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from ichnos.kernels.errors import CannotFitError
from ichnos.kernels.gpr.conditioning import CONDITIONING
from ichnos.kernels.gpr.paper.labels import LABELS, DugGrid, label_worms
from ichnos.kernels.gpr.paper.lattice import LATTICE
from ichnos.kernels.gpr.paper.pooling import POOLING, Kernels, Pool
from ichnos.kernels.gpr.paper.prim import PRIM, Prim
from ichnos.kernels.gpr.paper.rules import RULES, follows_rules
from ichnos.kernels.gpr.paper.spectral import SPECTRAL, Spectral
from ichnos.kernels.gpr.paper.speed import SPEED
from ichnos.kernels.gpr.paper.spots import SPOTS, ranked_spots
from ichnos.kernels.gpr.paper.stepwise import STEPWISE, select_features
from ichnos.kernels.gpr.paper.survey import PIXELS_PER_POINT, Survey, extract
from ichnos.kernels.gpr.paper.trials import TRIALS, Trials
from ichnos.kernels.gpr.paper.tuning import TUNING, tune_kernels
from ichnos.kernels.gpr.paper.worms import PAPER_FEATURES, Feature
from ichnos.kernels.gpr.records import DepthBand, Evidence, Example, Line, NestMap, Parameters


@dataclass(frozen=True)
class PaperMethod:
    """``learner`` is None for the rules, which learn only their kernels."""

    name: str
    learner: type[Prim] | type[Spectral] | None

    @property
    def evidence_version(self) -> str:
        return f"worms 1 {CONDITIONING} {LATTICE} {SPEED} {PIXELS_PER_POINT}"

    @property
    def model_version(self) -> str:
        settings = RULES, LABELS, PRIM, SPECTRAL, STEPWISE, TRIALS, TUNING, Kernels(), POOLING, SPOTS
        return f"{self.name} 1 {settings}"

    def extract(self, lines: Sequence[Line], band: DepthBand) -> Evidence:
        return extract(lines, band)

    def fit(self, examples: Sequence[Example], start: Parameters | None = None) -> Parameters:
        """Select features, learn the classifier and tune the kernels, on these examples alone.

        With too few nests to select and tune on, the paper's five features and the kernels of ``start`` serve. With
        no nest at all, so does its classifier.
        """
        grids = [DugGrid(Survey.of(evidence), tuple(sorted(digs))) for evidence, digs in examples]
        grids.sort(key=lambda grid: (grid.survey.features.tobytes(), grid.digs))  # the order given must not matter
        trials, fitted = Trials(grids), {}
        if self.learner is not None:
            try:
                learner = self.learner(label_worms(grids))
            except CannotFitError:
                if start is None:
                    raise
                return start

            def r_squared(chosen: Sequence[Feature]) -> float:
                return trials.r_squared(partial(self._weigh, {"classifier": learner.learn(chosen)}), Kernels())

            fitted["classifier"] = learner.learn(select_features(r_squared) if trials.enough else PAPER_FEATURES)
        kernels = _kernels(start)
        if trials.enough:
            kernels = tune_kernels(partial(trials.misses_m, trials.weights(partial(self._weigh, fitted))), Kernels())
        return fitted | {"kernels": asdict(kernels)}

    def locate(self, evidence: Evidence, parameters: Parameters | None = None) -> NestMap:
        survey = Survey.of(evidence)
        pool = Pool(survey)
        volume = pool.likelihood(self._weigh(parameters, survey), _kernels(parameters))
        axes = pool.depth_m, pool.y_m, pool.x_m
        return NestMap(volume, *axes, ranked_spots(volume, *axes), survey.lattice.speed_m_per_ns)

    def weights(self, features: np.ndarray, band: DepthBand, parameters: Parameters | None) -> np.ndarray:
        """Each WORM's weight in the vote: above 0 for a nest WORM."""
        if self.learner is None:
            return follows_rules(features, band)
        if parameters is None:
            raise CannotFitError(f"the {self.name} method needs a model: record a dig that found a nest, and train")
        try:
            return self.learner.weigh(features, parameters["classifier"])
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise CannotFitError(f"the model's {self.name} classifier is damaged; train it again") from error

    def _weigh(self, parameters: Parameters | None, survey: Survey) -> np.ndarray:
        return self.weights(survey.features, survey.band, parameters)


def _kernels(parameters: Parameters | None) -> Kernels:
    try:
        return Kernels() if parameters is None else Kernels(**parameters["kernels"])
    except (KeyError, TypeError, ValueError) as error:
        raise CannotFitError("the model's kernels are damaged; train it again") from error


PAPER_METHODS = {
    method.name: method
    for method in (PaperMethod("rules", None), PaperMethod("prim", Prim), PaperMethod("spectral", Spectral))
}
