"""The feet and gaits of the simulated animals.

Print widths, toe counts and the lie of the outer toes follow New Zealand field guides. The rest is invented to look
like real prints, including the small differences in shape among the three rats.

A foot is drawn in units of its width, from its central pad: ``out`` points away from the body and ``ahead`` along the
heading, so one drawing serves both sides.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Foot:
    width_mm: float
    toe_bearings_deg: tuple[float, ...]  # from straight ahead, innermost toe first
    toe_reaches: tuple[float, ...]
    toe_radius: float
    lobes: tuple[tuple[float, float, float], ...]  # the central pad, as overlapping (out, ahead, radius)
    pads: tuple[tuple[float, float, float], ...]  # the accessory pads

    def toes(self) -> np.ndarray:
        """The toes' (out, ahead)."""
        bearings = np.radians(self.toe_bearings_deg)
        return np.column_stack([np.sin(bearings), np.cos(bearings)]) * np.array(self.toe_reaches)[:, None]


@dataclass(frozen=True)
class Animal:
    fore: Foot
    hind: Foot
    stride_mm: float  # between two prints of the same foot
    straddle_mm: float
    furry: bool = False
    drags_tail: bool = False


def _rodent(fore_mm: float, hind_mm: float, splay_deg: float, reach: float, pad: float) -> Animal:
    """Four fore toes round three pads, and five hind toes with the middle three in a row."""
    fore = Foot(
        fore_mm,
        (-72 - splay_deg, -22 - splay_deg / 2, 25 + splay_deg / 2, 88 + splay_deg),
        (0.50, 0.56 * reach, 0.55 * reach, 0.51),
        0.058,
        ((0, 0, 0.095 * pad),),
        ((-0.15, -0.19, 0.068), (0.15, -0.2, 0.068), (-0.09, -0.42, 0.052), (0.1, -0.44, 0.055)),
    )
    hind = Foot(
        hind_mm,
        (-106 - splay_deg, -25 - splay_deg / 2, 1, 26 + splay_deg / 2, 88 + splay_deg),
        (0.48, 0.57 * reach, 0.56 * reach, 0.56 * reach, 0.54),
        0.052,
        ((-0.03, 0, 0.075 * pad), (0.035, 0, 0.075 * pad)),
        ((-0.16, -0.2, 0.06), (0.16, -0.17, 0.06), (-0.07, -0.4, 0.045), (0.09, -0.42, 0.045)),
    )
    return Animal(fore, hind, stride_mm=5.4 * hind_mm, straddle_mm=1.7 * hind_mm, drags_tail=True)


_STOAT_PAD = ((0, 0.015, 0.115), (-0.12, -0.04, 0.08), (0.12, -0.04, 0.08))
_HEDGEHOG_PAD = ((0, 0.03, 0.13), (-0.12, -0.05, 0.11), (0.12, -0.05, 0.11))

ANIMALS = {
    "Mus musculus": _rodent(7.4, 8.2, splay_deg=0, reach=1.0, pad=1.1),
    "Rattus exulans": _rodent(11.3, 14.8, splay_deg=-7, reach=1.06, pad=0.95),
    "Rattus rattus": _rodent(13.6, 17.9, splay_deg=6, reach=1.0, pad=1.2),
    "Rattus norvegicus": _rodent(19.0, 23.0, splay_deg=0, reach=0.88, pad=0.95),
    "Mustela erminea": Animal(
        Foot(22, (-72, -34, -2, 29, 62), (0.5, 0.56, 0.6, 0.59, 0.56), 0.072, _STOAT_PAD, ((0.05, -0.42, 0.05),)),
        Foot(25, (-66, -28, 0, 26, 56), (0.54, 0.63, 0.68, 0.66, 0.6), 0.066, _STOAT_PAD, ()),
        stride_mm=130,
        straddle_mm=34,
        furry=True,
    ),
    "Erinaceus europaeus": Animal(
        Foot(28, (-88, -33, 0, 33, 76), (0.48, 0.52, 0.55, 0.53, 0.53), 0.085, _HEDGEHOG_PAD, ((0.04, -0.31, 0.11),)),
        Foot(24, (-76, -22, 0, 22, 62), (0.5, 0.7, 0.73, 0.69, 0.58), 0.088, _HEDGEHOG_PAD, ((0, -0.38, 0.1),)),
        stride_mm=105,
        straddle_mm=48,
    ),
}
