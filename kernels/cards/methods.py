"""The ways of reading a card, by the name that `--method` takes."""

import hashlib

from ichnos.kernels.cards import (
    animals,
    binarise,
    blobs,
    clutter,
    lobes,
    lone_prints,
    matching,
    published,
    reading,
    species,
    trackways,
    training,
    verdicts,
)
from ichnos.kernels.cards.paper import PAPER
from ichnos.kernels.cards.records import CardMethod

# A trained library falls back on the published shapes, so they count among the settings of every reading.
_SHAPES = hashlib.sha256(str([genus.to_dict() for genus in published.PUBLISHED]).encode()).hexdigest()[:12]

# Raise a version's number when its code changes what it returns. Changed settings show by themselves.
DEFAULT = CardMethod(
    marks_version=f"2 {binarise.SETTINGS} {blobs.SETTINGS} {lobes.SETTINGS}",
    reading_version=f"5 {_SHAPES} "
    + " ".join(str(step.SETTINGS) for step in (clutter, matching, animals, lone_prints, trackways, species, verdicts)),
    find_marks=blobs.find_marks,
    read=reading.read,
    train=training.train,
    update=training.update,
)
METHODS: dict[str, CardMethod] = {"default": DEFAULT, "paper": PAPER}
