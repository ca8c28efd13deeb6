"""The library that needs no training."""

import functools

from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.paper import starter_part
from ichnos.kernels.cards.published import PUBLISHED


@functools.cache
def starter_library() -> Library:
    """Mouse, rat, mustelid and hedgehog from published measurements. It never names a rat's species."""
    default = {
        "species": sorted(genus.name for genus in PUBLISHED),
        "trained": False,
        "genera": [genus.to_dict() for genus in PUBLISHED],
        "models": {},
    }
    return Library("starter", {"default": default, "paper": starter_part()})
