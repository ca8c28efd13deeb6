"""Phrases that the commands, the reports and the workbench share. It imports nothing heavy, for the sake of --help."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ichnos.flows.cards.ingest import Ingested


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def besides_added(done: "Ingested") -> list[str]:
    """What an ingest did with the cards that were not new, such as ``3 already there``."""
    others = {
        "already there": done.unchanged,
        "corrected": done.corrected,
        "replaced": done.replaced,
        "repaired": done.repaired,
    }
    return [f"{count:,} {what}" for what, count in others.items() if count]
