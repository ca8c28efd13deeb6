"""Both jobs from end to end, on simulated data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import ichnos
from ichnos.flows.cards.identify import Identification
from ichnos.flows.gpr.locate import NestSearch
from ichnos.opening import AnyPath, Where
from ichnos.simulate import beach, survey
from ichnos.storage.results import results_folder


@dataclass(frozen=True)
class Demonstration:
    archive: Path
    cards: Identification
    gpr: NestSearch


def demo(folder: AnyPath = "ichnos-demo", **where: Unpack[Where]) -> Demonstration:
    """Simulate two card surveys and four radar grids, and run both jobs on them.

    The inputs are left in ``folder/inputs``, to try other commands on, and the results in ``cards`` and ``gpr``.
    """
    folder = Path(folder)
    archive, inputs = folder / "archive", folder / "inputs"
    with results_folder(inputs) as draft:
        cards = survey.write_survey(draft / "survey", dates=("2026-08-15", "2026-11-14"))
        sheet, scans = (inputs / path.relative_to(draft) for path in (cards.sheet, cards.scans))
        survey.write_reference(draft / "reference", cards_each=4)
        beach.write_survey(draft / "beach")

    ichnos.cards.ingest(archive, scans, sheet=sheet, **where)
    identified = ichnos.cards.identify(archive, folder / "cards", **where)
    ichnos.gpr.ingest(archive, inputs / "beach" / "lines.csv", **where)
    return Demonstration(archive, identified, ichnos.gpr.locate(archive, folder / "gpr", **where))
