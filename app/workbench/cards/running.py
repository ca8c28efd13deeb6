"""Adding scans, identifying them, and teaching the library. Each is a job that calls its command's Python twin."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from flask import Blueprint

import ichnos.cards
from ichnos.flows.cards.known import cards_with_truth
from ichnos.flows.cards.last_run import last_run
from ichnos.flows.cards.libraries import LIBRARIES, choose_library
from ichnos.flows.cards.tally import TallyRules
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import METHODS
from ichnos.kernels.cards.starter import starter_library
from ichnos.opening import Where
from ichnos.reports.pages import sentence
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import CARDS, PRINT_REVIEWS
from ichnos.storage.errors import InputError
from ichnos.storage.runs import read_kept
from ichnos.storage.species import common_name
from ichnos.storage.store import Store
from ichnos.wording import besides_added, counted
from ichnos.workbench.bench import Json, bench, flag, optional_number, start_job, text
from ichnos.workbench.cards.pages import render_page
from ichnos.workbench.jobs import Outcome

if TYPE_CHECKING:
    from ichnos.flows.cards.train import Training

routes = Blueprint("running", __name__)

_UPLOADED = "file"


class _Settings(NamedTuple):
    method: str
    rules: TallyRules


@routes.get("/add")
def add_page() -> str:
    return render_page("add.html")


@routes.post("/api/add")
def add() -> Json:
    archive, transfers, upload = bench().archive, bench().transfers, text("upload")
    options = {"dpi": optional_number("dpi"), "survey": text("survey")}
    options |= {name: flag(name) for name in ("reference", "replace")}

    def work(where: Where) -> Outcome:
        with transfers.uploaded(upload) as folder:
            # Each file or folder that was chosen is one argument of the command, so cards get the same names.
            scans, sheet = sorted(folder.glob("scans/*")), next(folder.glob("sheet/*"), None)
            done = ichnos.cards.ingest(archive, scans, sheet=sheet, **options, **where)
        besides = besides_added(done)
        message = "; ".join([f"Added {counted(done.added, 'card')}", *besides]) + "."
        link = ("Next: train the library" if options["reference"] else "Next: identify them", "/cards/run")
        return Outcome(message, done.notes, done.refused, link if done.added or besides else None)

    return start_job("Adding scans", work)


@routes.get("/run")
def run_page() -> str:
    archive = bench().archive
    snapshot, in_use = archive.snapshot(), choose_library(archive)
    card_count = len(snapshot.frame(CARDS, ["card_id"]))
    return render_page(
        "run.html",
        card_count=card_count,
        known=int((cards_with_truth(snapshot)["truth"] != "").sum()) if card_count else 0,
        promoted=int(snapshot.frame(PRINT_REVIEWS, ["template"])["template"].sum()),
        libraries=list(dict.fromkeys([in_use, *_libraries(archive)])),
        methods=list(METHODS),
        settings=_last_settings(archive),
    )


@routes.post("/api/run")
def run() -> Json:
    """Whatever the request leaves out is as in the last run."""
    archive, transfers, upload, chosen = bench().archive, bench().transfers, text("upload"), text("library")
    method, rules = _last_settings(archive)
    if (deduction := optional_number("deduction")) is not None:
        if not 0 <= deduction <= 1:
            raise InputError("A disturbed tunnel takes between 0 and 1 off its line.")
        rules = replace(rules, index=replace(rules.index, disturbed_deduction=deduction))
    settings = _Settings(text("method") or method, rules)
    library = next((each for each in _libraries(archive) if each.id == chosen), None)
    if chosen and not library and not (chosen == _UPLOADED and upload):
        raise InputError("Choose a library, or a library's file.")

    def work(where: Where) -> Outcome:
        with transfers.uploaded(upload) if upload else nullcontext() as folder:
            file = next(folder.glob("library/*"), None) if folder and chosen == _UPLOADED else None
            return _identify(archive, choose_library(archive, file or library), settings, where)

    return start_job("Identifying cards", work)


@routes.post("/api/train")
def train() -> Json:
    return start_job("Training the library", partial(_learn, bench().archive, ichnos.cards.train))


@routes.post("/api/promote")
def promote() -> Json:
    return start_job("Promoting prints", partial(_learn, bench().archive, ichnos.cards.promote))


def _learn(archive: Archive, teach: Callable[..., "Training"], where: Where) -> Outcome:
    done = teach(archive, **where)
    sources = ((done.known, "known card"), (done.promoted, "promoted print"))
    learnt = " and ".join(counted(count, noun) for count, noun in sources if count)
    thin = done.separation[done.separation["needs_more_cards"]].to_dict("records") if done.known else []
    advice = [f"{sentence(common_name(row['species']))}: {row['advice']}" for row in thin]
    ran = _identify(archive, done.library, _last_settings(archive), where)
    refused = sorted({*done.refused, *ran.refused})
    return Outcome(f"Learnt from {learnt}. {ran.message}", [*done.notes, *advice], refused, ran.link)


def _identify(archive: Archive, library: Library, settings: _Settings, where: Where) -> Outcome:
    found = ichnos.cards.identify(archive, library=library, method=settings.method, rules=settings.rules, **where)
    archive.compact()
    alerts, waiting = int(found.tally.alerts["open"].sum()), len(found.tally.queue)
    message = (
        f"Identified {counted(len(found.cards), 'card')} with the library “{library.name}”: "
        f"{counted(alerts, 'alert')}, and {waiting:,} worth a look."
    )
    return Outcome(message, refused=found.refused, link=("See the islands", "/cards/"))


def _last_settings(archive: Archive) -> _Settings:
    last = last_run(archive)
    return _Settings(last.method, last.rules) if last else _Settings("default", TallyRules())


def _libraries(archive: Archive) -> list[Library]:
    """Every one that this archive has used, the newest first, and then the starter."""
    files = archive.store.files(LIBRARIES)
    newest_first = sorted(files, key=lambda key: -files[key][1])
    return [*(_kept_library(archive.store, key) for key in newest_first), starter_library()]


@lru_cache(maxsize=64)
def _kept_library(store: Store, key: str) -> Library:
    return Library.from_dict(json.loads(read_kept(store, key)))
