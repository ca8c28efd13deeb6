"""Ichnos: species from ink tracking cards, and turtle nests from ground-penetrating radar.

Each command has a twin here: ``ichnos cards identify`` is ``ichnos.cards.identify``.
"""

from ichnos.lazy import lazy_names

__getattr__, __dir__, __all__ = lazy_names(
    {
        "cards": "ichnos.cards",
        "gpr": "ichnos.gpr",
        "demo": "ichnos.demonstration",
        "serve": "ichnos.workbench.server",
        "verify": "ichnos.upkeep",
        "merge": "ichnos.upkeep",
        "runs": "ichnos.upkeep",
        "prune": "ichnos.upkeep",
        "IchnosError": "ichnos.storage.errors",
    }
)
