"""3-D migration in two passes: along each line, then across the lines.

At one wave speed, a sum over a hyperboloid equals a sum over hyperbolas along each line, followed by a sum over the
lines' slant ranges. That makes it cheap enough to try every speed. Lines may run in any direction.
"""

from dataclasses import dataclass

import numpy as np

from ichnos.kernels.gpr.default.lattice import FINE_PER_ROW, ROWS_PER_PERIOD, Lattice
from ichnos.kernels.gpr.default.whitening import APERTURE_TRACES, OVERHANG_TRACES, Sections


@dataclass(frozen=True)
class FocusSettings:
    beam: float = 0.6  # the tangent of the angle at which an echo has faded to 60%
    beam_reach: float = 2.1  # in beams: an echo is a tenth as strong here
    near_wavelengths: float = 0.3  # an antenna is no point, so the beam has a width even at the surface
    least_cover: float = 0.15  # damps places that the lines hardly see; one line overhead gives a cover of 1
    steps_per_trace: int = 4  # of the table of distances from a line


FOCUS = FocusSettings()


def beam_weights(aside_m: np.ndarray, depth_m: np.ndarray | float, wavelength_m: float) -> np.ndarray:
    """How strongly an object echoes to an antenna this far aside."""
    beams = aside_m / (FOCUS.beam * (depth_m + FOCUS.near_wavelengths * wavelength_m))
    return np.exp(-0.5 * np.minimum(beams, FOCUS.beam_reach) ** 2) * (beams < FOCUS.beam_reach)


class Focuser:
    """A tile's lines, focused at one speed."""

    def __init__(self, sections: Sections, lattice: Lattice, speed_m_per_ns: float) -> None:
        from ichnos.kernels.gpr.default.focusing_loops import sum_along

        depths_m = lattice.depths_m(speed_m_per_ns)
        row_m, wavelength_m = depths_m[1], speed_m_per_ns * lattice.period_ns
        asides_m = np.arange(APERTURE_TRACES) * lattice.trace_m
        samples = np.rint(np.hypot(depths_m[:, None], asides_m) / row_m * FINE_PER_ROW).astype(np.int32)
        weights = beam_weights(asides_m, depths_m[:, None], wavelength_m) * (samples < len(sections.sharp))
        weights /= np.sqrt(2 * (weights**2).sum(axis=1, keepdims=True) - 1)  # white noise keeps its power
        weights[:, 0] /= 2  # the apex is both the left and the right trace
        images = np.zeros((len(depths_m), sections.sharp.shape[1]), np.complex64)
        sum_along(sections.sharp.view(np.float32), samples, weights.astype(np.float32), images.view(np.float32))
        self._images = np.ascontiguousarray(images.T)

        self._step_m = lattice.trace_m / FOCUS.steps_per_trace
        asides_m = np.arange(APERTURE_TRACES * FOCUS.steps_per_trace)[:, None] * self._step_m
        slants = np.hypot(depths_m, asides_m) / row_m
        rows = np.rint(slants)
        # Rows are too coarse for the phase, so the nearest one is turned by what it misses.
        turns = np.exp(2j * np.pi / ROWS_PER_PERIOD * (slants - rows).astype(np.float32))
        weights = beam_weights(asides_m, depths_m, wavelength_m) * (rows < len(depths_m))
        used = weights.any(axis=1)
        self._weights = (weights * turns)[used].astype(np.complex64)
        self._covers = np.abs(self._weights) ** 2
        firsts = (self._covers > 0).argmax(axis=1)
        self._spans = np.column_stack([firsts, firsts + np.count_nonzero(self._covers, axis=1)]).astype(np.uint64)
        self._rows = np.minimum(rows[used], len(depths_m) - 1).astype(np.uint32)

    def energy(self, geometry: np.ndarray, places_m: np.ndarray) -> np.ndarray:
        """The focused power (place, row), which is about 1 where there is only white clutter."""
        from ichnos.kernels.gpr.default.focusing_loops import sum_across

        energy = np.empty((len(places_m), self._rows.shape[1]), np.float32)
        sum_across(
            self._images,
            geometry,
            OVERHANG_TRACES,
            places_m,
            self._step_m,
            self._rows,
            self._weights,
            self._covers,
            self._spans,
            FOCUS.least_cover,
            energy,
        )
        return energy
