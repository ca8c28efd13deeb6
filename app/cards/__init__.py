"""Tracking cards from Python: the twins of the ``ichnos cards`` commands."""

from ichnos.lazy import lazy_names

__getattr__, __dir__, __all__ = lazy_names(
    {
        "ingest": "ichnos.cards.catalogue",
        "list_cards": "ichnos.cards.catalogue",
        "open_scan": "ichnos.cards.catalogue",
        "correct": "ichnos.cards.catalogue",
        "withdraw": "ichnos.cards.catalogue",
        "restore": "ichnos.cards.catalogue",
        "review": "ichnos.cards.catalogue",
        "identify": "ichnos.cards.identification",
        "export": "ichnos.cards.exports",
        "send_reviews": "ichnos.cards.exports",
        "take_reviews": "ichnos.cards.exports",
        "train": "ichnos.cards.training",
        "promote": "ichnos.cards.training",
        "evaluate": "ichnos.cards.training",
        "export_templates": "ichnos.cards.training",
        "import_templates": "ichnos.cards.training",
        "insects": "ichnos.cards.insect_tracks",
        "diff": "ichnos.cards.identification",
        "TallyRules": "ichnos.flows.cards.tally",
        "IndexRules": "ichnos.kernels.cards.tracking_index",
    }
)
