"""The ways of reading a card, by the name that `--method` takes."""

from ichnos.kernels.cards import (
    animals,
    binarise,
    blobs,
    clutter,
    lobes,
    matching,
    reading,
    species,
    trackways,
    training,
    verdicts,
)
from ichnos.kernels.cards.paper import PAPER
from ichnos.kernels.cards.records import CardMethod

# Raise a version's number when its code changes what it returns. Changed settings show by themselves.
DEFAULT = CardMethod(
    marks_version=f"2 {binarise.SETTINGS} {blobs.SETTINGS} {lobes.SETTINGS}",
    reading_version="2 "
    + " ".join(str(step.SETTINGS) for step in (clutter, matching, animals, trackways, species, verdicts)),
    find_marks=blobs.find_marks,
    read=reading.read,
    train=training.train,
    update=training.update,
)
METHODS: dict[str, CardMethod] = {"default": DEFAULT, "paper": PAPER}
