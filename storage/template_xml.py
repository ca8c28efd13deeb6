"""The rat paper's template database, as XML.

The paper lists what a template holds, but gives no schema. Ours is::

    <templates distance="1" area="1" angle="1" threshold="0.58">
      <template species="Rattus rattus" leg="right fore">
        <pad area_mm2="6.1"/>
        <toe distance_mm="6.9" angle_deg="-78" area_mm2="1.8"/>
        ...

A toe's angle runs from the heading towards the print's right. ``elongation`` and ``orientation_deg`` are optional on a
pad or toe, as are the weights and threshold, so templates measured by hand can be written directly.
"""

import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ichnos.kernels.cards.library import Part
from ichnos.kernels.cards.paper.templates import FEWEST_TOES, MOST_TOES, Database, FootTemplate, Scoring
from ichnos.kernels.cards.records import FEET
from ichnos.storage.errors import InputError
from ichnos.storage.species import canonical

MOST_BYTES = 10_000_000  # some 15,000 templates; the paper used 100


def templates_to_xml(part: Part) -> bytes:
    """The XML for the paper method's part of a library."""
    database = Database.from_part(part)
    root = Element("templates", {name: str(value) for name, value in database.scoring._asdict().items()})
    for template in database.templates:
        element = SubElement(root, "template", species=template.species, leg=template.foot)
        if template.confirmed:
            element.set("confirmed", "true")
        for index, (x, y, major, minor, angle) in enumerate(template.ellipses):
            place = {"distance_mm": math.hypot(x, y), "angle_deg": math.degrees(math.atan2(y, x))} if index else {}
            shape = {"elongation": major / minor, "orientation_deg": math.degrees(angle)}
            values = place | {"area_mm2": template.areas_mm2[index]} | shape
            SubElement(element, "toe" if index else "pad", {name: f"{value:.7g}" for name, value in values.items()})
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def read_template_xml(path: Path) -> Part:
    """The paper method's part of a library."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES // 10**6} MB")
        root = ElementTree.parse(path).getroot()
        templates = tuple(_template(element, number) for number, element in enumerate(root.findall("template"), 1))
        if not templates:
            raise ValueError("it holds no <template>")
        weights = [_number(root, name, 0.001, 1000, default=1) for name in Scoring._fields[:3]]
        threshold = _number(root, "threshold", 0.1, 1, default=Scoring().threshold)
    except (OSError, ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read as templates: {error}") from error
    return Database(templates, Scoring._make([*weights, threshold])).to_part()


def _template(element: Element, number: int) -> FootTemplate:
    pads, toes = element.findall("pad"), element.findall("toe")
    species, foot = element.get("species", "").strip(), element.get("leg", "").replace("front", "fore")
    try:
        if not species or foot not in FEET:
            raise ValueError(f"it needs a species, and a leg out of {', '.join(FEET)}")
        if len(pads) != 1 or not FEWEST_TOES <= len(toes) <= MOST_TOES:
            raise ValueError(f"it needs one <pad>, and {FEWEST_TOES} to {MOST_TOES} of <toe>")
        rows = [(0.0, 0.0, *_shape(pads[0]))]
        for toe in sorted(toes, key=lambda toe: _number(toe, "angle_deg", -180, 180)):
            distance_mm, bearing = _number(toe, "distance_mm", 0.1, 100), math.radians(float(toe.attrib["angle_deg"]))
            rows.append((distance_mm * math.cos(bearing), distance_mm * math.sin(bearing), *_shape(toe)))
        if len({row[:2] for row in rows}) < len(rows):
            raise ValueError("two of its toes lie in one place")
    except ValueError as error:
        raise ValueError(f"template {number}: {error}") from error
    return FootTemplate(canonical(species), foot, np.array(rows), element.get("confirmed") == "true")


def _shape(element: Element) -> tuple[float, float, float]:
    diameter_mm = 2 * math.sqrt(_number(element, "area_mm2", 0.001, 2000) / math.pi)
    stretch = math.sqrt(_number(element, "elongation", 1, 100, default=1))
    angle = math.radians(_number(element, "orientation_deg", -360, 360, default=0))
    return diameter_mm * stretch, diameter_mm / stretch, angle


def _number(element: Element, name: str, least: float, most: float, default: float = math.nan) -> float:
    value = float(element.get(name, default))
    if not least <= value <= most:
        raise ValueError(f"<{element.tag}> needs {name} from {least:g} to {most:g}")
    return value
