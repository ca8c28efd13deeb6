"""Deciding what each arriving scan is: a new card, one already stored, a copy, a correction or a replacement."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ichnos.flows.cards.catalogue import describe, file_and_page
from ichnos.flows.cards.decoding import PIXEL_FIELDS
from ichnos.flows.cards.namesakes import ROUND, TUNNEL, Namesakes, differ, same_name
from ichnos.storage.card_tables import CARDS, SHEET_FIELDS
from ichnos.storage.digests import digest
from ichnos.storage.errors import Refusal
from ichnos.storage.log import Row
from ichnos.storage.snapshot import Snapshot

_FILE_FIELDS = ("file", "page", "pages", "source", "problem", *PIXEL_FIELDS)
_CORRECTABLE = (*SHEET_FIELDS, "dpi_x", "reference")


@dataclass(frozen=True)
class Intent:
    """What the user asked for, besides the files and the sheet."""

    survey: str | None = None
    reference: bool = False
    replace: bool = False


@dataclass
class Outcome:
    """``counts`` has cards added, unchanged, corrected, replaced and repaired; ``remarks`` has names, by remark."""

    counts: Counter[str] = field(default_factory=Counter)
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    refused: list[Refusal] = field(default_factory=list)


class Register:
    """Turns arrivals into rows of the catalogue. A page is its file's facts; its fields are its sheet row's."""

    def __init__(self, snapshot: Snapshot, sources: Mapping[str, str], intent: Intent, damaged: set[str]) -> None:
        self.outcome = Outcome()
        self._snapshot, self._sources, self._intent, self._damaged = snapshot, sources, intent, damaged
        # Named by content, so that an ingest which is resumed keeps its name.
        self._label = f"undated {digest(sorted(sources.values()))[:6]}"
        self._namesakes = Namesakes(snapshot, sources, self._label)
        replaced = snapshot.frame(CARDS, ["card_id", "former_scans"], withdrawn=True).query("former_scans != ''")
        self._former = {scan: card for card, scans in replaced.itertuples(index=False) for scan in scans.split()}
        self._seen: dict[str, tuple[str, ...]] = {}
        self._claimed: set[str] = set()
        self._copies: list[Row] = []

    def admit(self, arrivals: list[tuple[Row, Row]]) -> list[Row]:
        """The rows to publish for these pages, each given with its fields."""
        scan_ids = [page["scan_id"] for page, _ in arrivals if "scan_id" in page]
        stored = {row["scan_id"]: row for row in self._snapshot.rows(CARDS, scan_ids, "scan_id")}
        rows = []
        for page, fields in arrivals:
            card = CARDS.row({**page, **fields, "ingest": self._label, "reference": self._intent.reference})
            card["survey"] = card["survey"] or self._intent.survey or ""
            if card["problem"]:
                rows += self._without_scan(card, fields)
            elif card["scan_id"] in self._seen:
                self._copy(card, dict(zip(("name", *TUNNEL), self._seen[card["scan_id"]], strict=True)))
            elif card["scan_id"] in stored:
                rows += self._known_scan(card, fields, stored[card["scan_id"]])
            else:
                rows += self._new_scan(card, fields)
        return rows

    def tunnels_left_without_scans(self) -> list[Row]:
        """Rows for tunnels whose scan was another tunnel's. They come last, so resuming keeps the order."""
        copies = sorted(self._copies, key=lambda card: (card["file"], card["page"]))
        return [row for card in copies for row in self._without_scan(card, {name: card[name] for name in SHEET_FIELDS})]

    def _known_scan(self, card: Row, fields: Row, stored: Row) -> list[Row]:
        if self._is_same_card(card, stored):
            return self._revise(stored, card, fields)
        self._copy(card, stored | {"name": describe(stored)})
        if stored["batch"] not in self._damaged:
            return []
        self.outcome.counts["repaired"] += 1
        return [stored | {"batch": card["batch"], "slot": card["slot"]}]

    def _is_same_card(self, card: Row, stored: Row) -> bool:
        if (card["file"], card["page"]) != (stored["file"], stored["page"]):
            if self._sources.get(stored["file"]) == stored["source"]:  # it is here under its own name as well
                return False
            if not (self._intent.replace or same_name(card["file"], stored["file"])):
                return False
        another_round = stored["ingest"] in self._namesakes.other_rounds and differ(card, stored, ROUND)
        return self._intent.replace or not another_round

    def _new_scan(self, card: Row, fields: Row) -> list[Row]:
        if card["scan_id"] in self._former:
            (stored,) = self._snapshot.rows(CARDS, [self._former[card["scan_id"]]])
            if self._intent.replace:
                return self._revise(stored, card, fields)
            return self._remark("Left out, as a rescan has replaced it (--replace brings it back)", card)
        earlier: list[Row] = []
        if self._intent.replace:
            earlier = self._unclaimed(self._namesakes.of_round(card) or self._namesakes.anywhere(card))
        elif self._namesakes.is_waiting(card):
            earlier = [row for row in self._unclaimed(self._namesakes.of_round(card)) if not row["scan_id"]][:1]
        if len(earlier) > 1:
            choices = "; ".join(map(describe, earlier[:3]))
            return self._refuse(card, f"it could replace several cards ({choices}); say which with --survey or a sheet")
        if earlier:
            return self._revise(earlier[0], card, fields)
        if self._intent.replace:
            self._remark("Added as new, as there was no card to replace", card)
        elif self._namesakes.looks_rescanned(card):
            self._remark("Added beside a card with the same name, island and date (a rescan needs --replace)", card)
        self.outcome.counts["added"] += 1
        return [self._counted(card | {"card_id": f"c{card['scan_id']}"})]

    def _without_scan(self, card: Row, fields: Row) -> list[Row]:
        """A card that cannot be read still gets a row, so that its tunnel is missing and not a zero."""
        earlier = self._unclaimed(self._namesakes.of_round(card))
        if any(row["scan_id"] for row in earlier) or (self._intent.replace and self._namesakes.anywhere(card)):
            return self._refuse(card, f"{card['problem']}; the stored scan stays") if card["source"] else []
        self._refuse(card, card["problem"])
        if earlier:
            self._claimed.add(earlier[0]["card_id"])
            row = self._revised(earlier[0], card, fields)
            return [row] if row != earlier[0] else []
        return [card | {"card_id": f"c{digest([card[name] for name in ('file', 'page', 'ingest', *TUNNEL)])}"}]

    def _revise(self, stored: Row, card: Row, fields: Row) -> list[Row]:
        row = self._revised(stored, card, fields)
        corrected = [name.removesuffix("_x") for name in _CORRECTABLE if row[name] != stored[name]]
        if not stored["scan_id"]:
            change, row["withdrawn"] = "added", False
        elif row["scan_id"] != stored["scan_id"]:
            change = "replaced"
            row["former_scans"] = " ".join(
                sorted({*stored["former_scans"].split(), stored["scan_id"]} - {row["scan_id"]})
            )
            self._remark("Replaced by the new scan, with any review kept", card)
        elif stored["batch"] in self._damaged:
            change = "repaired"
        else:
            change = "corrected" if corrected else "unchanged"
            row |= {"batch": stored["batch"], "slot": stored["slot"]}
        if stored["scan_id"] and corrected:
            self._remark(f"Corrected {', '.join(corrected)}, with any review kept", card)
        if row["withdrawn"]:
            self._remark("Still withdrawn (`ichnos cards restore` brings a card back)", card)
        self.outcome.counts[change] += 1
        self._claimed.add(row["card_id"])
        return [row] if self._counted(row) != stored else []

    def _revised(self, stored: Row, card: Row, fields: Row) -> Row:
        """What the sheet leaves unsaid stays as it was."""
        row = stored | {name: card[name] for name in (*_FILE_FIELDS, *fields)}
        if stored["extra"] and card["extra"]:
            row["extra"] = json.dumps(json.loads(stored["extra"]) | json.loads(card["extra"]), ensure_ascii=False)
        if not (self._intent.replace or fields) and stored["scan_id"]:
            row["file"] = stored["file"]
        row["reference"] = card["reference"] or (stored["reference"] and not self._intent.replace)
        if self._intent.survey and not fields.get("survey"):
            moves = stored["survey"] and differ(card, stored, ("survey",)) and not self._intent.replace
            row["survey"] = stored["survey"] if moves else card["survey"]
            if moves:
                self._remark(f"Already in survey {stored['survey']}, and left there (--replace moves it)", card)
        return row

    def _copy(self, card: Row, original: Row) -> None:
        if (card["island"] or card["tunnel"]) and differ(card, original, TUNNEL):
            problem = f"it is the same scan as {original['name']}, which is another tunnel's"
            self._copies.append(CARDS.row(card | dict.fromkeys(PIXEL_FIELDS) | {"problem": problem}))
        else:
            remark = "Counted once, being the same scan as another"
            self.outcome.remarks[remark].append(f"{file_and_page(card)} (as {original['name']})")

    def _counted(self, row: Row) -> Row:
        self._seen[row["scan_id"]] = (file_and_page(row), *(row[name] for name in TUNNEL))
        return row

    def _unclaimed(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row["card_id"] not in self._claimed]

    def _remark(self, remark: str, card: Row) -> list[Row]:
        self.outcome.remarks[remark].append(file_and_page(card))
        return []

    def _refuse(self, card: Row, cause: str) -> list[Row]:
        self.outcome.refused.append(Refusal(file_and_page(card), cause))
        return []
