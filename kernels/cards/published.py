"""Feet as the field guides describe them.

Widths, toe counts and patterns are those published by New Zealand's Department of Conservation (Gillies and Williams)
and Pest Detective. The guides give no coordinates, so the places and radii of pads are our reading of the patterns.
"""

from ichnos.kernels.cards.shapes import Genus, symmetric_shape

# Four fore toes round three pads, with two wrist pads behind. Five hind toes, the middle three in a row.
# The outer toes flank the central pad.
_RODENT_FORE = symmetric_shape(0.1, 0.055, 0.05, 0.5 + 0.24j, None, -0.16 + 0.15j, 0.065, heel_seen=0.4)
_RODENT_HIND = symmetric_shape(0.09, 0.047, -0.05, 0.47 + 0.2j, 0.53, -0.16 + 0.15j, 0.055, heel_seen=0.3)

# Five evenly spread toes, all ahead of a wide pad of three lobes.
_MUSTELID = symmetric_shape(0.12, 0.07, 0.12, 0.45 + 0.28j, 0.57, -0.06 + 0.14j, 0.08, 0.6, lobed=True)

# Three toes forward and two sideways, with a big pad close behind. The hind foot is longer and narrower.
_HEDGEHOG_FORE = symmetric_shape(0.15, 0.085, 0.05, 0.45 + 0.25j, 0.54, -0.07 + 0.15j, 0.1, 0.5, 0.4, lobed=True)
_HEDGEHOG_HIND = symmetric_shape(0.15, 0.085, 0.15, 0.62 + 0.24j, 0.7, -0.07 + 0.15j, 0.1, 0.5, 0.4, lobed=True)

PUBLISHED = (
    # The fore print is up to 7.4 mm wide, and the hind from that to 10 mm.
    Genus("Mus musculus", _RODENT_FORE, _RODENT_HIND, width_mm=7.7, width_spread=0.13, hind_ratio=1.33),
    # Ship rat 13.1 and 17.7 mm, Norway rat 20.2 and 23 mm; kiore and young rats are smaller.
    Genus("Rattus", _RODENT_FORE, _RODENT_HIND, width_mm=16.0, width_spread=0.22, hind_ratio=1.27),
    # Weasel 10 mm, stoat 22 and 25 mm, ferret 35 mm.
    Genus("Mustela", _MUSTELID, _MUSTELID, width_mm=22.0, width_spread=0.28, hind_ratio=1.12),
    Genus("Erinaceus europaeus", _HEDGEHOG_FORE, _HEDGEHOG_HIND, width_mm=26.5, width_spread=0.15, hind_ratio=0.9),
)

# Four toes in an arch ahead of a large pad, as in cats and dogs, and five splayed like a hand, as in possums.
_PAW = symmetric_shape(0.2, 0.1, 0.32, 0.62 + 0.2j, None, -0.1 + 0.22j, 0.1, accessory_seen=0.4)
_HAND = symmetric_shape(0.13, 0.06, 0.25, 0.6 + 0.3j, 0.72, -0.15 + 0.16j, 0.07, accessory_seen=0.4)

PLANS = (*dict.fromkeys((genus.fore, genus.hind) for genus in PUBLISHED), (_PAW, _PAW), (_HAND, _HAND))
"""The fore and hind shapes from which training may start on a genus that is not published here."""
