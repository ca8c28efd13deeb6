"""The workbench's half for tracking cards."""

from flask import Blueprint

from ichnos.workbench.cards import deciding, exporting, pages, running, viewing

cards = Blueprint("cards", __name__, url_prefix="/cards")
for _part in (pages, viewing, deciding, running, exporting):
    cards.register_blueprint(_part.routes)
