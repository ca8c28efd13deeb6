"""The ways to locate a nest, by name. This is the one place where a method is chosen."""

from collections.abc import Sequence
from typing import Protocol

from ichnos.kernels.gpr.default.method import DEFAULT
from ichnos.kernels.gpr.paper.method import PAPER_METHODS
from ichnos.kernels.gpr.records import DepthBand, Evidence, Example, Line, NestMap, Parameters


class RadarMethod(Protocol):
    @property
    def evidence_version(self) -> str:
        """Changes whenever ``extract`` would give something else. Methods with one version share their evidence."""

    @property
    def model_version(self) -> str:
        """Changes whenever ``fit`` or ``locate`` would give something else."""

    def extract(self, lines: Sequence[Line], band: DepthBand) -> Evidence:
        """Reduce a grid's lines to what the method needs. No dig and no model has a say."""

    def fit(self, examples: Sequence[Example], start: Parameters | None) -> Parameters:
        """Learn from dug grids, starting from an earlier model's part if there is one. Raises ``CannotFitError``."""

    def locate(self, evidence: Evidence, parameters: Parameters | None) -> NestMap:
        """Map a grid. Only the rules work with no parameters."""


METHODS: dict[str, RadarMethod] = {"default": DEFAULT, **PAPER_METHODS}
