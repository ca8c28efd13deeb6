"""Self-contained report pages. A report is a template that extends ``base.html``; all text is escaped."""

import math
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ichnos.storage.species import common_name, label
from ichnos.wording import counted

TEMPLATES = Path(__file__).with_name("templates")


def write_page(path: str | Path, template: str, **context: Any) -> None:
    Path(path).write_text(render(template, **context), encoding="utf-8")


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def number(value: float | None, decimals: int = 0, unit: str = "") -> str:
    """With thousands parted by commas; a dash for a value that is missing."""
    return "–" if value is None or math.isnan(value) else f"{value:,.{decimals}f}{unit}"


def sentence(text: str) -> str:
    """Raise the first letter and, unlike ``capitalize``, leave the others."""
    return text[:1].upper() + text[1:]


FILTERS = {
    "number": number,
    "counted": counted,
    "sentence": sentence,
    "common_name": common_name,
    "species_label": label,
}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    environment.globals["version"] = version("ichnos")
    return environment
