"""A card's prints as people have left them, and what a corrected print means for its card."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ichnos.flows.cards.decisions import SAME_PRINT_MM, Review, Undo, parse_verdict, review_cards, review_print
from ichnos.flows.cards.findings import split_species
from ichnos.kernels.cards.records import Print
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import PRINT_REVIEWS
from ichnos.storage.log import Row
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.species import NONE, genus


class StandingPrint(NamedTuple):
    """``print`` has the names that stand. ``machine`` is None for one that only a person saw."""

    print: Print
    machine: Print | None
    review: Row | None


def standing_prints(snapshot: Snapshot, scan_id: str, prints: Sequence[Print]) -> list[StandingPrint]:
    """The machine's prints in their order, then those that people added. A rejected one has the species ``none``."""
    reviews = [row for row in snapshot.rows(PRINT_REVIEWS, [scan_id], "scan_id") if not row["withdrawn"]]
    standing, used = [], set()
    for each in prints:
        near = [row for row in reviews if math.dist(_place(row), (each.x_mm, each.y_mm)) < SAME_PRINT_MM]
        used |= {row["print_id"] for row in near}
        named = each._replace(species=near[-1]["species"], foot=near[-1]["foot"]) if near else each
        standing.append(StandingPrint(named, each, near[-1] if near else None))
    return standing + [
        StandingPrint(Print(row["species"], row["foot"], *_place(row), 0.0, math.nan, 1.0, ()), None, row)
        for row in reviews
        if row["print_id"] not in used and row["species"] != NONE
    ]


def correct_print(
    archive: Archive, card: Row, prints: Sequence[Print], said: Print, by: str, *, template: bool = False
) -> Undo:
    """Record what a person said of a print, and review its card too if that changes which species it has.

    ``card`` has the ``card_id``, ``scan_id`` and ``final_species``, and ``prints`` are the machine's.
    """

    def species_of_prints() -> set[str]:
        return {each.print.species for each in standing_prints(archive.snapshot(), card["scan_id"], prints)}

    before = species_of_prints()
    undo = review_print(
        archive, card["card_id"], (said.x_mm, said.y_mm), said.species, said.foot, by, template=template
    )
    named = split_species(parse_verdict(said.species)["species"])
    standing = set(split_species(card["final_species"]))
    if (species := species_after(standing, before, species_of_prints(), named)) == standing:
        return undo
    # With its last print rejected a card may still hold tracks, so only a person's own word makes it blank.
    review = Review(card["card_id"], ";".join(species) or "unidentified", "follows from a print's review")
    return {**undo, **review_cards(archive, [review], by)}


def species_after(
    standing: Collection[str], before: Collection[str], after: Collection[str], named: Collection[str]
) -> set[str]:
    """A card gains the species ``named``, and loses any whose last print has gone. A species outranks its genus."""

    def has_prints(name: str, prints: Collection[str]) -> bool:
        return name in prints or name in map(genus, prints)

    kept = {name for name in standing if has_prints(name, after) or not has_prints(name, before)} | set(named)
    return kept - {genus(name) for name in kept if name != genus(name)}


def _place(review: Row) -> tuple[float, float]:
    return review["x_mm"], review["y_mm"]
