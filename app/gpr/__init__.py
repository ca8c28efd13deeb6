"""Turtle nests from ground-penetrating radar. Each function is the twin of an ``ichnos gpr`` command.

Positions are metres from a grid's origin, with y to the left of x.
"""

from ichnos.flows.gpr.layout import Layout
from ichnos.gpr.catalogue import bscan, correct, digs, grids, lines, rename, restore, withdraw
from ichnos.gpr.exports import export
from ichnos.gpr.ingesting import info, ingest, preview
from ichnos.gpr.searching import crossval, dig, locate, train

__all__ = [
    "Layout",
    "bscan",
    "correct",
    "crossval",
    "dig",
    "digs",
    "export",
    "grids",
    "info",
    "ingest",
    "lines",
    "locate",
    "preview",
    "rename",
    "restore",
    "train",
    "withdraw",
]
