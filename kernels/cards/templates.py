"""The library's shapes that best fit one print, for a person to compare with it."""

import numpy as np

from ichnos.kernels.cards import species
from ichnos.kernels.cards.animals import measure
from ichnos.kernels.cards.clutter import set_scene
from ichnos.kernels.cards.examples import sample_of
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.matching import match_at
from ichnos.kernels.cards.reading import knowledge_of
from ichnos.kernels.cards.records import FEET, Marks, Print, Template
from ichnos.kernels.cards.shapes import SLOTS, Genus, genus_of


def best_templates(marks: Marks, print_: Print, library: Library, count: int = 3) -> list[Template]:
    """The best foot of each species, laid over the print, best first.

    ``marks`` are the default method's. A score is the probability of that species from this print alone.
    """
    knowledge, scene = knowledge_of(library), set_scene(marks)
    matches = match_at(scene, knowledge.templates, complex(print_.x_mm, print_.y_mm), max(0.2 * print_.width_mm, 1.5))
    if not len(matches.scores):
        return []
    mean, spread = knowledge.templates.sizes.T
    odds = matches.scores[0] - 0.5 * ((np.log(abs(matches.arms[0])) - mean) / spread) ** 2 - np.log(spread)
    odds += 1e-3 * np.tile([foot == print_.foot for foot in FEET], len(odds) // 4)  # Symmetric shapes tie on the side.
    found = []
    for g, genus in enumerate(knowledge.templates.genera):
        foot = int(odds[4 * g : 4 * g + 4].argmax())
        if not np.isfinite(odds[4 * g + foot]):
            continue
        prints = measure(scene, matches, np.zeros(1, int), np.array([4 * g + foot]), np.zeros(1))
        kinds = [(genus.name, 0.0, np.zeros(3 * SLOTS))]
        if model := knowledge.models.get(genus_of(genus.name)):
            among = species.log_odds(species.summarise(sample_of(prints, 0), genus, model.scales), genus, model)[:-1]
            departures = (model.means * model.scales)[:, foot // 2]
            kinds = list(zip(model.names, among - np.logaddexp.reduce(among), departures, strict=True))
        for name, share, departure in kinds:
            pads = _lay(genus, foot, departure, prints.origins[0], prints.arms[0])
            found.append(Template(name, FEET[foot], odds[4 * g + foot] + share, pads))
    total = np.logaddexp.reduce([template.score for template in found])
    found.sort(key=lambda template: -template.score)
    return [template._replace(score=float(np.exp(template.score - total))) for template in found[:count]]


def _lay(genus: Genus, foot: int, departure: np.ndarray, origin: complex, arm: complex) -> np.ndarray:
    """The pads that usually print, of a species that departs so far from its genus."""
    shape = genus.hind if foot >= 2 else genus.fore
    along, across, larger = np.split(departure, 3)
    places = shape.places + (along + 1j * across) * np.exp(1j * np.angle(shape.places))
    points = origin + arm * (places if foot % 2 else places.conj())
    diameters = 2 * abs(arm) * np.exp(shape.log_radii + larger)
    return np.column_stack([points.real, points.imag, diameters, diameters, np.zeros(SLOTS)])[shape.seen >= 0.4]
