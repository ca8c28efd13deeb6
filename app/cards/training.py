"""Making libraries, and measuring how well they would do."""

from pathlib import Path
from typing import Unpack

from ichnos.cards.catalogue import Day, Names, selection
from ichnos.flows.cards import evaluate as evaluating
from ichnos.flows.cards import train as training
from ichnos.flows.cards.libraries import AnyLibrary, choose_library, remember_library
from ichnos.kernels.cards.library import Library
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner
from ichnos.storage.archive import Archive
from ichnos.storage.libraries import write_library
from ichnos.storage.results import result_file, results_folder
from ichnos.storage.sheets.writing import write_csv
from ichnos.storage.template_xml import read_template_xml, templates_to_xml


def train(
    archive: AnyArchive,
    out: AnyPath | None = None,
    *,
    library: AnyLibrary = None,
    update: bool = False,
    islands: Names = (),
    since: Day = None,
    until: Day = None,
    **where: Unpack[Where],
) -> training.Training:
    """Learn from the cards whose species is known. The result has the ``library`` and its ``separation`` table.

    Training starts from nothing, or adds to ``library``. With ``update`` it adds the prints that it is sure of, by
    default to the library last used. The archive uses the new library from now on, and ``out`` gets a copy.
    """
    opened = open_archive(archive)
    base = choose_library(opened, library) if update or library is not None else None
    with open_runner(**where) as runner:
        chosen = selection(islands, since, until)
        done = training.train(opened.snapshot(), runner, _name(out, "trained"), base, chosen, update=update)
    _keep(opened, done.library, out)
    return done


def promote(
    archive: AnyArchive, out: AnyPath | None = None, *, library: AnyLibrary = None, **where: Unpack[Where]
) -> training.Training:
    """Add the prints that people promoted to a library, by default the one last used, and use the result."""
    opened = open_archive(archive)
    base = choose_library(opened, library)
    with open_runner(**where) as runner:
        name = _name(out, base.name.removesuffix(" with promoted prints") + " with promoted prints")
        done = training.promote(opened.snapshot(), runner, name, base)
    _keep(opened, done.library, out)
    return done


def evaluate(
    archive: AnyArchive,
    out: AnyPath | None = None,
    *,
    method: str = "default",
    folds: int = 5,
    hold_out: str = "card",
    islands: Names = (),
    since: Day = None,
    until: Day = None,
    **where: Unpack[Where],
) -> evaluating.Evaluation:
    """Cross-validate on the cards whose species is known, never splitting a ``"card"``, or an ``"island"``.

    With ``out``, the result's tables and a report are written to that folder too.
    """
    with open_runner(**where) as runner:
        chosen = selection(islands, since, until)
        done = evaluating.evaluate(open_archive(archive).snapshot(), runner, method, folds, hold_out, chosen)
    if out is not None:
        from ichnos.reports.evaluation import write_evaluation_report

        with results_folder(out) as draft:
            for name in ("cards", "prints", "table1", "calibration"):
                write_csv(getattr(done, name).round(3).assign(method=method), draft / f"{name}.csv")
            write_csv(done.confusion.reset_index(), draft / "confusion.csv")
            write_evaluation_report(done, draft / "report.html")
    return done


def export_templates(archive: AnyArchive, out: AnyPath, *, library: AnyLibrary = None) -> Library:
    """Write the paper method's templates as XML, by default from the library last used. Returns that library."""
    chosen = choose_library(open_archive(archive), library)
    with result_file(out) as draft:
        draft.write_bytes(templates_to_xml(chosen.part("paper")))
    return chosen


def import_templates(
    archive: AnyArchive, xml: AnyPath, out: AnyPath | None = None, *, library: AnyLibrary = None
) -> Library:
    """A library whose paper method has the XML's templates, and which is otherwise ``library``, or the last used."""
    opened = open_archive(archive)
    parts = choose_library(opened, library).parts | {"paper": read_template_xml(Path(xml))}
    imported = Library(_name(out, Path(xml).stem), parts)
    _keep(opened, imported, out)
    return imported


def _name(out: AnyPath | None, otherwise: str) -> str:
    return otherwise if out is None else Path(out).stem


def _keep(archive: Archive, library: Library, out: AnyPath | None) -> None:
    if out is not None:
        with result_file(out) as draft:
            write_library(library, draft)
    remember_library(archive, library)
