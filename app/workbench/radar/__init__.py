"""The radar half of the workbench."""

from flask import Blueprint

from ichnos.workbench.radar import adding, decisions, maps, results

radar = Blueprint("radar", __name__, url_prefix="/radar")
for part in (maps, decisions, adding, results):
    radar.register_blueprint(part.routes)
