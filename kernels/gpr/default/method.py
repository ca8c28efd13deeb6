"""The default method, as one of the ways to locate a nest."""

from ichnos.kernels.gpr.conditioning import CONDITIONING
from ichnos.kernels.gpr.default import evidence, model, nest_map
from ichnos.kernels.gpr.default.features import FEATURES
from ichnos.kernels.gpr.default.focusing import FOCUS
from ichnos.kernels.gpr.default.lattice import LATTICE
from ichnos.kernels.gpr.default.offsets import OFFSETS
from ichnos.kernels.gpr.default.search import SEARCH
from ichnos.kernels.gpr.default.tiles import TILES
from ichnos.kernels.gpr.default.whitening import WHITENING


class DefaultMethod:
    evidence_version = (
        f"foci-3 {(CONDITIONING, LATTICE, TILES, WHITENING, FOCUS, SEARCH, OFFSETS, FEATURES, evidence.PICTURE)}"
    )
    model_version = f"ranker-3 {(model.LEARNING, nest_map.MAP)}"
    extract = staticmethod(evidence.extract)
    fit = staticmethod(model.fit)
    locate = staticmethod(nest_map.locate)


DEFAULT = DefaultMethod()
