"""The last run of ``cards identify``, brought up to date, so that what is made from it agrees with its report."""

import json
from typing import NamedTuple

from ichnos.cluster.runner import Runner
from ichnos.flows.cards.catalogue import Selection
from ichnos.flows.cards.identify import COMMAND, Identification, identify
from ichnos.flows.cards.libraries import choose_library
from ichnos.flows.cards.tally import TallyRules
from ichnos.kernels.cards.tracking_index import IndexRules
from ichnos.storage.archive import Archive
from ichnos.storage.errors import IchnosError
from ichnos.storage.runs import list_runs


class LastRun(NamedTuple):
    number: int
    library_id: str
    method: str
    selection: Selection
    rules: TallyRules


def last_run(archive: Archive) -> LastRun | None:
    runs = list_runs(archive)
    runs = runs[runs["command"] == COMMAND]
    if runs.empty:
        return None
    run = runs.iloc[-1]
    settings = json.loads(run["settings"])
    selection = Selection(**settings["selection"] | {"islands": tuple(settings["selection"]["islands"])})
    rules = TallyRules(**settings["rules"] | {"index": IndexRules(**settings["rules"]["index"])})
    return LastRun(int(runs.index[-1]), run["model"], run["method"], selection, rules)


def repeat_last_run(archive: Archive, runner: Runner) -> Identification:
    """With that run's library, method, islands, dates and rules, and with the cards and reviews as they are now."""
    if (run := last_run(archive)) is None:
        raise IchnosError("These cards have not been identified yet. Run `ichnos cards identify` first.")
    if (library := choose_library(archive)).id != run.library_id:
        raise IchnosError("The library has changed since the last run. Run `ichnos cards identify` first.")
    found = identify(archive, runner, library, run.method, run.selection, run.rules, keep=False)
    found.run = run.number
    return found
