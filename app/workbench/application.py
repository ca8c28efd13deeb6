"""The Flask application: its guard, its two halves, and failures as messages."""

import mimetypes
import re

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import FileSystemLoader, StrictUndefined
from werkzeug.exceptions import HTTPException, InternalServerError

from ichnos.failures import USERS_FAILURES, explain
from ichnos.opening import signature
from ichnos.reports import pages
from ichnos.workbench.bench import Bench, bench
from ichnos.workbench.cards import cards
from ichnos.workbench.guards import Guard, Locked
from ichnos.workbench.jobs import UNEXPECTED
from ichnos.workbench.radar import radar
from ichnos.workbench.shell import shell
from ichnos.workbench.transfers import LIMITS

BLUEPRINTS = [
    shell,
    cards,
    radar,
]
_MOST_JSON_BYTES = 10**6


def make_application(workbench: Bench, guard: Guard) -> Flask:
    # Windows' registry may call these plain text, which a browser told not to guess would refuse.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)

    application = Flask("ichnos.workbench")
    application.extensions["ichnos"] = workbench
    application.config["MAX_CONTENT_LENGTH"] = _MOST_JSON_BYTES
    application.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    application.jinja_loader = FileSystemLoader([f"{application.root_path}/templates", pages.TEMPLATES])
    application.jinja_env.filters.update(pages.FILTERS)
    location = workbench.archive.store.location
    application.jinja_env.globals.update(
        archive_location=location,
        archive_name=re.split(r"[/\\]", location.rstrip("/\\"))[-1],
        page_key=guard.page_key,
        default_reviewer=signature(None),
        upload_limits=LIMITS,
    )
    application.before_request(guard.check)
    application.after_request(guard.finish)
    application.register_error_handler(HTTPException, _refuse)
    for failure in USERS_FAILURES:
        application.register_error_handler(failure, _refuse)
    for blueprint in BLUEPRINTS:
        application.register_blueprint(blueprint)
    return application


def _refuse(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, UNEXPECTED if isinstance(error, InternalServerError) else error.description
    else:
        status, message = 400, bench().transfers.without_folders(explain(error))
    if "/api/" in request.path or request.method != "GET":
        return {"error": message}, status
    # Someone who is kept out must not learn the archive's name or the page key.
    page = "locked.html" if status == 403 else "failure.html"
    return render_template(page, message=message, needs_token=isinstance(error, Locked)), status
