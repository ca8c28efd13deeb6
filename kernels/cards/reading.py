"""The default method, from a card's marks to its prints and verdict."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ichnos.kernels.cards import species
from ichnos.kernels.cards.animals import Animal, Prints, find_animals
from ichnos.kernels.cards.clutter import Leftovers, Scene, find_leftovers, set_scene
from ichnos.kernels.cards.examples import sample_of
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.lone_prints import has_larger_print
from ichnos.kernels.cards.matching import Matches, Templates, match, tabulate
from ichnos.kernels.cards.published import PUBLISHED
from ichnos.kernels.cards.records import FEET, Marks, Print, Reading
from ichnos.kernels.cards.shapes import TOES, Genus, genus_of
from ichnos.kernels.cards.verdicts import SETTINGS, Sighting, decide, named, presence

UNFAMILIAR = "the prints look like {}, but differ from those that the library was trained on"


class Knowledge(NamedTuple):
    """A library's default part, ready to use. ``names`` are those it was taught; ``trained`` is false for a starter."""

    templates: Templates
    models: dict[str, species.SpeciesModel]
    names: frozenset[str]
    trained: bool


@functools.lru_cache(maxsize=4)
def knowledge_of(library: Library) -> Knowledge:
    part = library.part("default")
    models = {genus: species.SpeciesModel.from_dict(model) for genus, model in part["models"].items()}
    templates = tabulate([Genus.from_dict(genus) for genus in part["genera"]])
    return Knowledge(templates, models, frozenset(part["species"]), part["trained"])


def read(cards: Sequence[Marks], library: Library) -> list[Reading]:
    """Read each card by itself."""
    knowledge = knowledge_of(library)
    return [_read_card(marks, knowledge) for marks in cards]


def _read_card(marks: Marks, knowledge: Knowledge) -> Reading:
    scene = set_scene(marks)
    sightings = sight(scene, knowledge)
    if knowledge.models and not _at_home(sightings):
        sightings = _second_opinion(sightings, sight(scene, _published()), knowledge)
    claimed = named(sightings)
    leftovers = _leftovers(scene, [sighting.animal.prints for sighting in claimed])
    if claimed and sum(max(s.animal.evidence, 0) for s in claimed) < SETTINGS.chance_evidence * leftovers.pads:
        sightings, claimed, leftovers = [], [], _leftovers(scene, [])
    verdict = decide(sightings, leftovers, marks.card)
    return Reading(verdict, tuple(print_ for sighting in claimed for print_ in _prints(sighting)))


def _at_home(sightings: Sequence[Sighting]) -> bool:
    """Whether the card is like those that the library was trained on."""
    claimed = named(sightings)
    if not claimed:
        return False
    first = claimed[0].animal
    clear = first.prints.odds.mean() >= SETTINGS.usual_odds or _is_plainly_large(first)
    return clear and all(sighting.familiar for sighting in claimed)


def _is_plainly_large(animal: Animal) -> bool:
    return animal.width_mm > SETTINGS.hides_a_rat_mm and animal.evidence > SETTINGS.ample_evidence


def _second_opinion(learnt: list[Sighting], loose: list[Sighting], knowledge: Knowledge) -> list[Sighting]:
    """Other inks and papers can defeat learnt shapes, whose tolerances are tight. The published ones are loose.

    Their reading is taken if it is nearly as strong. It is also taken if it is sure, and disputes the learnt shapes'
    first animal or a mouse-sized one. An animal that only the learnt shapes name is then a hint, and goes to review.
    """
    genera = {genus_of(sighting.name) for sighting in named(loose)}
    lost = [sighting for sighting in named(learnt) if genus_of(sighting.name) not in genera]
    covered = [sighting for sighting in lost if genus_of(sighting.name) in map(genus_of, _published().names)]
    disputed = any(s is learnt[0] or s.animal.width_mm < SETTINGS.hides_a_rat_mm for s in covered)
    overruled = disputed and any(sighting.chance > SETTINGS.review_below for sighting in named(loose))
    if not overruled and _strength(loose) <= SETTINGS.loose_share * _strength(learnt):
        return learnt
    # The published shapes cannot choose among a genus's trained species.
    names = knowledge.names - {name for model in knowledge.models.values() if model.names[1:] for name in model.names}
    loose = [s if s.name in names else s._replace(doubt=UNFAMILIAR.format(s.name)) for s in loose]
    return loose + [sighting._replace(presence=SETTINGS.name_above) for sighting in lost]


def _leftovers(scene: Scene, found: Sequence[Prints]) -> Leftovers:
    """Doubtful prints explain nothing: a rat's pads can pass for a poor print of a mouse."""
    origins, widths, pad_radius = [np.empty(0, complex)], [np.empty(0)], 1e-3
    for prints in found:
        clear = prints.odds >= min(0, prints.odds.max())
        origins.append(prints.origins[clear])
        widths.append(abs(prints.arms[clear]))
        pad_radius = max(pad_radius, (np.exp(prints.log_radii[clear, 0]) * widths[-1]).mean())
    return find_leftovers(scene, np.concatenate(origins), np.concatenate(widths), pad_radius)


@functools.cache
def _published() -> Knowledge:
    return Knowledge(tabulate(PUBLISHED), {}, frozenset(genus.name for genus in PUBLISHED), trained=False)


def _strength(sightings: Sequence[Sighting]) -> float:
    return sum(np.maximum(sighting.animal.prints.odds, 0).sum() for sighting in sightings)


def sight(scene: Scene, knowledge: Knowledge) -> list[Sighting]:
    """The animals on a card, each with the best name that can be defended, the surest first."""
    templates = knowledge.templates
    matches = match(scene, templates)
    animals = sorted(find_animals(scene, matches, templates), key=lambda animal: -animal.evidence)
    present = {animal.genus for animal in animals if presence(animal.evidence) > 0.5}
    sightings = []
    for animal in animals:
        kin = [other for other in animals if other.genus == animal.genus]
        if animal is kin[0]:
            sightings += _name_kin(kin, knowledge, _genus_doubt(scene, matches, templates, kin, present))
    return sightings


def _name_kin(kin: Sequence[Animal], knowledge: Knowledge, doubt: str) -> list[Sighting]:
    """Name the animals of one genus. They are taken to be one species, unless one's prints insist otherwise."""
    genus = knowledge.templates.genera[kin[0].genus]
    present = presence(kin[0].evidence + sum(max(animal.evidence, 0) for animal in kin[1:]))
    sure_genus = float(max(animal.chances[animal.genus] for animal in kin))
    model = knowledge.models.get(genus_of(genus.name))
    if model is None or knowledge.names.isdisjoint(model.names):
        if genus.name not in knowledge.names:
            doubt = f"the prints look like {genus.name}, which this library was not trained on"
        return [Sighting(animal, genus.name, present, sure_genus, doubt, familiar=not doubt) for animal in kin]

    odds = np.array([_species_odds(animal, genus, model) for animal in kin])
    odds -= odds.max(axis=1, keepdims=True)
    sightings: list[Sighting] = []
    for i, animal in enumerate(kin):
        # Each of the others is this animal's species, or at a price is whatever suits it best.
        support = np.logaddexp(np.delete(odds, i, axis=0), -SETTINGS.second_species_cost).sum(axis=0)
        if i and animal.evidence < SETTINGS.own_species_evidence:
            sightings.append(sightings[0]._replace(animal=animal))
            continue
        chances = np.exp(odds[i] + support)
        if genus.name in model.names:
            chances[-1] *= SETTINGS.lone_stranger
        chances /= chances.sum()
        name, chance, why = _choose(chances, genus.name, model.names, knowledge.names)
        usual = abs(math.log(animal.width_mm / genus.width_mm)) < SETTINGS.usual_spreads * genus.width_spread
        known = bool(chances[-1] < SETTINGS.name_above) or _is_plainly_large(kin[0])
        familiar = min(sure_genus, present) > SETTINGS.review_below and known and (usual or i > 0)
        sightings.append(Sighting(animal, name, present, chance * sure_genus, doubt or why, familiar))
    return sightings


def _genus_doubt(scene: Scene, matches: Matches, templates: Templates, kin: Sequence[Animal], present: set[int]) -> str:
    """Why these animals, or one of their prints, may be of another genus."""
    genera = templates.genera
    genus = genera[kin[0].genus]
    small = genus.width_mm < SETTINGS.hides_a_rat_mm
    for animal in kin:
        for rival, chance in enumerate(animal.chances):
            # A rival that is on the card anyway changes the verdict only if it takes all of these animals.
            matters = rival != animal.genus and (animal is kin[0] or (small and rival not in present))
            least = SETTINGS.larger_rival if small and rival not in present else 1 - SETTINGS.review_below
            if matters and chance > least:
                return f"the prints are most like {genus.name}, but could be {genera[rival].name}"
    if small and present <= {kin[0].genus} and has_larger_print(scene, matches, templates, kin):
        return f"a print is large for {genus.name}, and could be a small rat's"
    return ""


def _species_odds(animal: Animal, genus: Genus, model: species.SpeciesModel) -> np.ndarray:
    least = min(species.SETTINGS.clear_odds, animal.prints.odds.max() - 3)
    return species.log_odds(species.summarise(sample_of(animal.prints, least), genus, model.scales), genus, model)


def _choose(chances: np.ndarray, genus: str, names: Sequence[str], nameable: frozenset[str]) -> tuple[str, float, str]:
    """A name, its probability, and any doubt. The last of the chances is that of an untrained species."""
    best, second = np.argsort(-chances, kind="stable")[:2]
    labels = (*names, "a species that the library lacks")
    if best == len(names):
        return genus, 1.0, UNFAMILIAR.format(genus)
    if chances[best] < SETTINGS.name_above:
        return genus, 1.0, f"the species is in doubt, between {labels[best]} and {labels[second]}"
    if names[best] not in nameable:
        return genus, 1.0, f"the prints are most like {names[best]}, of which the library has too few cards"
    split = chances[best] < SETTINGS.review_below
    sure = not split and chances[-1] < SETTINGS.stranger_above
    doubt = "" if sure else f"probably {names[best]}, but could be {labels[second if split else -1]}"
    return names[best], float(chances[best]), doubt


def _prints(sighting: Sighting) -> list[Print]:
    prints = sighting.animal.prints
    chances = sighting.presence * sighting.chance / (1 + np.exp(-prints.odds - SETTINGS.known_animal_odds))
    columns = (
        prints.feet,
        prints.origins,
        np.angle(prints.arms),
        abs(prints.arms),
        chances,
        prints.points[:, TOES].view(float),
    )
    return [
        Print(
            sighting.name,
            FEET[foot],
            origin.real,
            origin.imag,
            heading,
            width,
            chance,
            tuple(filter(math.isfinite, toes)),
        )
        for foot, origin, heading, width, chance, toes in zip(*(column.tolist() for column in columns), strict=True)
    ]
