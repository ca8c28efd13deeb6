"""The method of Russell, Hasler, Klette and Rosenhahn (2009), Ecology 90: 2007-2013."""

from ichnos.kernels.cards.paper import matching, regions, training, voting
from ichnos.kernels.cards.paper.starter import starter_part
from ichnos.kernels.cards.records import CardMethod

__all__ = ["PAPER", "starter_part"]

PAPER = CardMethod(
    marks_version=f"paper-1 {regions.SETTINGS}",
    reading_version=f"paper-2 {matching.TOLERANCES} {voting.SETTINGS}",
    find_marks=regions.find_marks,
    read=voting.read,
    train=training.train,
    update=training.update,
)
