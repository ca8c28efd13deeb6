"""The routes that both halves of the workbench use: its state, jobs, uploads and downloads."""

from flask import Blueprint, Response, abort, g, render_template, request, send_file

from ichnos.reports.pages import TEMPLATES
from ichnos.storage.card_tables import CARDS
from ichnos.storage.gpr_tables import LINES
from ichnos.workbench.bench import Json, bench, number
from ichnos.workbench.jobs import Job
from ichnos.workbench.transfers import LIMITS

shell = Blueprint("shell", __name__)


@shell.before_app_request
def note_version() -> None:
    """A page says how new it is. This is noted first, so that a change made while it is drawn is not missed."""
    if request.method == "GET" and request.accept_mimetypes.best == "text/html":
        g.version = bench().archive.snapshot().number


@shell.get("/")
def home() -> str:
    snapshot = bench().archive.snapshot()
    cards, lines = snapshot.frame(CARDS, ["island"]), snapshot.frame(LINES, ["grid_id"])
    return render_template(
        "home.html",
        cards=len(cards),
        islands=cards.loc[cards["island"] != "", "island"].nunique(),
        lines=len(lines),
        grids=lines["grid_id"].nunique(),
    )


@shell.get("/report.css")
def report_style() -> Response:
    return send_file(TEMPLATES / "report.css", "text/css")


@shell.get("/api/state")
def state() -> Json:
    """``version`` grows with every change to the archive, whoever made it."""
    running = bench().jobs.running
    return {"version": bench().archive.snapshot().number, "job": running and running.number}


@shell.get("/api/jobs/<int:job>")
def job_state(job: int) -> Json:
    described = _job(job).describe()
    if outcome := described["outcome"]:
        plain = bench().transfers.without_folders
        outcome["message"], outcome["notes"] = plain(outcome["message"]), list(map(plain, outcome["notes"]))
        outcome["refused"] = [list(map(plain, refusal)) for refusal in outcome["refused"]]
    return described


@shell.post("/api/jobs/<int:job>/stop")
def stop_job(job: int) -> Json:
    _job(job).stopping = True
    return {}


@shell.post("/api/uploads")
def begin_upload() -> Json:
    return {"upload": bench().transfers.begin_upload(*(int(number(name)) for name in ("files", "size", "largest")))}


@shell.put("/api/uploads/<upload>")
def receive(upload: str) -> Json:
    request.max_content_length = LIMITS.file_bytes
    bench().transfers.receive(upload, request.args["name"], request.content_length or 0, request.stream)
    return {}


@shell.delete("/api/uploads/<upload>")
def abandon(upload: str) -> Json:
    with bench().transfers.uploaded(upload):
        return {}


@shell.get("/downloads/<key>")
def download(key: str) -> Response:
    return send_file(bench().transfers.offered(key) or abort(404), as_attachment=True)


def _job(job: int) -> Job:
    jobs = bench().jobs.all
    return jobs[job - 1] if 1 <= job <= len(jobs) else abort(404)
