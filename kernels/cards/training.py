"""Learning a library from cards that carry only a species' name.

Nobody marks the prints. Training matches a genus's rough shape to its cards, averages the clear prints into a better
shape, and repeats. The rough shapes are symmetric; the trackways tell left from right, and so teach the asymmetry.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ichnos.kernels.cards.animals import find_animals, measure
from ichnos.kernels.cards.clutter import Scene, set_scene
from ichnos.kernels.cards.examples import Example, card_hash, distinct, overruled, pooled, sample_of
from ichnos.kernels.cards.library import Library, Part
from ichnos.kernels.cards.matching import Templates, match, match_at, tabulate
from ichnos.kernels.cards.published import PLANS, PUBLISHED
from ichnos.kernels.cards.reading import Knowledge, knowledge_of, sight
from ichnos.kernels.cards.records import FEET, Lesson, Marks, Print, Separation
from ichnos.kernels.cards.separation import can_name, fit_and_check, judge
from ichnos.kernels.cards.shapes import Genus, Shape, genus_of
from ichnos.kernels.cards.species import SETTINGS as SPECIES
from ichnos.kernels.cards.species import Sample
from ichnos.kernels.errors import CannotFitError


@dataclass(frozen=True)
class TrainingSettings:
    rounds: int = 6
    """The shapes have settled by then."""
    prior_prints: float = 8.0
    """The rough shape counts as this many prints."""
    least_scatter: float = 0.025
    most_seen: float = 0.88
    """Only clear prints are learnt from, so they overstate how tidy and complete the rest will be."""
    most_cards: int = 200
    """For each species. More add nothing but time; confirmed prints are kept first."""
    sure: float = 0.99
    sure_odds: float = 10.0
    """An unlabelled card teaches only when its species is this sure, and only by prints at these log odds."""
    lender_spreads: float = 2.0
    """Genera whose usual widths lie this many standard deviations apart can be told by size alone."""
    confirmed_within_mm: float = 3.0
    """How far a confirmed print's central pad may lie from the point given."""


SETTINGS = TrainingSettings()


def train(cards: Sequence[Marks], species: Sequence[tuple[str, ...]], base: Library | None = None) -> Part:
    """Learn the species named on the cards, adding to what ``base`` has learnt. Blank cards have nothing to teach."""
    examples, plans = _kept(base)
    labelled = sorted(
        ((name, card_hash(marks), i) for i, marks in enumerate(cards) for name in _teachable(species[i])),
        key=lambda card: card[:2],
    )
    if not labelled:
        raise CannotFitError("no card has a known species to learn from; give one in the sheet's species column")
    names = sorted({name for name, *_ in labelled})
    labelled = [card for name in names for card in [c for c in labelled if c[0] == name][: SETTINGS.most_cards]]
    found = 0
    for genus in sorted({genus_of(name) for name in names}):
        own = [(name, key, i) for name, key, i in labelled if genus_of(name) == genus]
        scenes = [set_scene(cards[i]) for *_, i in own]
        others = [[plans[g] for g in sorted({*map(genus_of, species[i])} - {genus}) if g in plans] for *_, i in own]
        if genus not in plans:
            plans[genus] = _discover(genus, scenes, others)
        samples = _settle(plans[genus], scenes, others, SETTINGS.rounds)[0]
        fresh = [Example(name, key, s) for (name, key, _), s in zip(own, samples, strict=True) if len(s.hind)]
        examples, found = examples + fresh, found + len(fresh)
    if not found:
        raise CannotFitError("no clear print was found on the labelled cards; check their resolution and labels")
    return _build(examples, plans, names, trained=True)


def update(lessons: Sequence[Lesson], library: Library, sure: bool) -> Part:
    """Add confirmed prints and, if ``sure``, the clearest prints of animals whose species is beyond doubt."""
    examples, plans = _kept(library)
    knowledge = knowledge_of(library)
    for lesson in lessons:
        scene, key = set_scene(lesson.marks), card_hash(lesson.marks)
        said = []
        for name in sorted({print_.species for print_ in lesson.confirmed}):
            prints = [print_ for print_ in lesson.confirmed if print_.species == name]
            said.append(Example(name, key, _confirmed(scene, knowledge.templates, prints), confirmed=True))
        examples = overruled(examples, said)
        if sure:
            examples += [Example(name, key, sample) for name, sample in _sure(scene, knowledge, lesson.species)]
    return _build(examples, plans, [], trained=knowledge.trained)


def _teachable(names: Sequence[str]) -> list[str]:
    """Two species of one genus on a card cannot be sorted out, so they teach only the genus."""
    genera = [genus_of(name) for name in set(names)]
    return sorted({name if genera.count(genus_of(name)) == 1 else genus_of(name) for name in names})


def _kept(library: Library | None) -> tuple[list[Example], dict[str, Genus]]:
    """A library's examples, and the rough shape that each genus starts from."""
    part = library.parts.get("default", {}) if library else {}
    plans = [*PUBLISHED, *map(Genus.from_dict, part.get("plans", []))]
    return [*map(Example.from_dict, part.get("examples", []))], {genus_of(plan.name): plan for plan in plans}


def _settle(
    plan: Genus, scenes: Sequence[Scene], others: Sequence[Sequence[Genus]], rounds: int
) -> tuple[list[Sample], float]:
    """Alternate finding prints and averaging them. Returns each card's clear prints, and the evidence for them all."""
    genus = plan
    for _ in range(rounds):
        samples, evidence = [], 0.0
        for scene, companions in zip(scenes, others, strict=True):
            templates = tabulate([genus, *companions])
            animals = [a for a in find_animals(scene, match(scene, templates), templates) if a.genus == 0]
            best = max(animals, key=lambda animal: animal.evidence, default=None)
            samples.append(sample_of(best.prints, SPECIES.clear_odds) if best else _NO_PRINTS)
            evidence += best.evidence if best else 0
        if np.array_equal(plan.fore.places, plan.hind.places):
            samples = [_hind_by_size(sample, plan.hind_ratio) for sample in samples]
        genus = _average(plan, samples)
    return samples, evidence


def _hind_by_size(sample: Sample, hind_ratio: float) -> Sample:
    """Where the rough shapes are alike, they would drift apart on any accident. Size is the one known difference."""
    if not len(sample.hind):
        return sample
    return sample._replace(hind=(sample.log_widths > np.median(sample.log_widths)) == (hind_ratio > 1))


_NO_PRINTS = Sample(np.empty(0, bool), np.empty(0), np.empty((0, 10), complex), np.empty((0, 10)))


def _discover(name: str, scenes: Sequence[Scene], others: Sequence[Sequence[Genus]]) -> Genus:
    """The rough shape and size that best explain the cards of a genus that the field guides do not cover."""
    trials = []
    for fore, hind in PLANS:
        plan = Genus(name, fore, hind, width_mm=20.0, width_spread=0.7, hind_ratio=1.1)
        trials.append((plan, *_settle(plan, scenes[:12], others[:12], rounds=3)))
    plan, samples, _ = max(trials, key=lambda trial: trial[2])
    widths = [np.median(sample.log_widths) for sample in samples if len(sample.hind)]
    return replace(plan, width_mm=float(np.exp(np.median(widths))), width_spread=0.22) if widths else plan


def _average(plan: Genus, samples: Sequence[Sample]) -> Genus:
    """The genus's shapes, learnt. Its range of sizes stays the plan's, which covers more animals than the cards do."""
    hind, _, places, log_radii = pooled([_NO_PRINTS, *samples])
    both = [s for s in samples if s.hind.any() and not s.hind.all()]
    ratios = [np.median(s.log_widths[s.hind]) - np.median(s.log_widths[~s.hind]) for s in both]
    return replace(
        plan,
        fore=_average_shape(plan.fore, places[~hind], log_radii[~hind]),
        hind=_average_shape(plan.hind, places[hind], log_radii[hind]),
        hind_ratio=float(np.exp(np.mean([*ratios, np.log(plan.hind_ratio)]))),
    )


def _average_shape(rough: Shape, places: np.ndarray, log_radii: np.ndarray) -> Shape:
    prior, counts = SETTINGS.prior_prints, np.isfinite(log_radii).sum(axis=0)

    def mean(values: np.ndarray, guess: np.ndarray) -> np.ndarray:
        return (np.nansum(values, axis=0) + prior * guess) / (counts + prior)

    centres = mean(places, rough.places)
    off = (places - centres) * np.exp(-1j * np.angle(centres))
    # Fitting each print's pose hides about a fifth of the variance.
    stretch, swing = (
        np.sqrt(mean(1.2 * part**2, guess**2)).clip(SETTINGS.least_scatter)
        for part, guess in ((off.real, rough.stretch), (off.imag, rough.swing))
    )
    seen = np.minimum((counts + prior * rough.seen) / (len(places) + prior), np.maximum(rough.seen, SETTINGS.most_seen))
    return Shape(centres, mean(log_radii, rough.log_radii), stretch, swing, seen)


def _confirmed(scene: Scene, templates: Templates, prints: Sequence[Print]) -> Sample:
    genera = [genus_of(genus.name) for genus in templates.genera]
    samples = []
    for print_ in prints:
        if genus_of(print_.species) not in genera:
            raise CannotFitError(f"the library has no shape for {print_.species}; train it on cards of that species")
        matches = match_at(scene, templates, complex(print_.x_mm, print_.y_mm), SETTINGS.confirmed_within_mm)
        feet = [FEET.index(print_.foot)] if print_.foot in FEET else range(4)
        options = 4 * genera.index(genus_of(print_.species)) + np.array(feet)
        if len(matches.scores) and np.isfinite(matches.scores[0, options].max()):
            best = options[[matches.scores[0, options].argmax()]]
            samples.append(sample_of(measure(scene, matches, np.zeros(1, int), best, np.zeros(1)), 0))
    return pooled([_NO_PRINTS, *samples])


def _sure(scene: Scene, knowledge: Knowledge, known: tuple[str, ...] | None) -> list[tuple[str, Sample]]:
    """A card's label, where it has one, names the animals. Otherwise the library's own word must be beyond doubt."""
    found = []
    for sighting in sight(scene, knowledge):
        if known is not None:
            names = [name for name in _teachable(known) if genus_of(name) == genus_of(sighting.name)]
            least_odds = SPECIES.clear_odds
        else:
            names = [sighting.name] if sighting.chance >= SETTINGS.sure and not sighting.doubt else []
            least_odds = SETTINGS.sure_odds
        if sighting.presence >= SETTINGS.sure:
            found += [(name, sample_of(sighting.animal.prints, least_odds)) for name in names]
    return found


def _lends(taught: Genus, untaught: Genus) -> bool:
    """Whether an untaught genus borrows a taught one's shapes, whose closer fit would otherwise take its prints.

    They must have the same feet and differ in size, or the borrower would take the lender's prints.
    """
    apart = abs(np.log(taught.width_mm / untaught.width_mm)) > SETTINGS.lender_spreads * untaught.width_spread
    return bool(apart) and np.allclose(taught.fore.places, untaught.fore.places, atol=1e-3)


def _build(examples: Sequence[Example], plans: dict[str, Genus], asked: Sequence[str], trained: bool) -> Part:
    examples = distinct(examples, SETTINGS.most_cards)
    published = {genus_of(genus.name) for genus in PUBLISHED}
    taught = {genus_of(example.species) for example in examples}
    plans = {name: plan for name, plan in plans.items() if name in published | taught}
    genera, models = [], {}
    rows: list[Separation] = []
    for name, plan in plans.items():
        own = [example for example in examples if genus_of(example.species) == name]
        lenders = {other for other in taught if _lends(plans[other], plan)}
        kin = own or [example for example in examples if genus_of(example.species) in lenders]
        genera.append(_average(plan, [example.sample for example in kin]) if kin else plan)
        if named := [example for example in own if example.species != name]:
            model, checked = fit_and_check(named, genera[-1], partial(_average, plan))
            models[name], rows = model.to_dict(), rows + checked
    rows += [judge(name, []) for name in asked if name not in {example.species for example in examples}]
    species = {row.species for row in rows if can_name(row.cards, row.prints)}
    species |= (
        {plan.name for name, plan in plans.items() if name not in map(genus_of, species)} if not trained else set()
    )
    return {
        "species": sorted(species | {plans[name].name for name in taught - {*map(genus_of, species)}}),
        "trained": trained,
        "genera": [genus.to_dict() for genus in genera],
        "models": models,
        "separation": [row._asdict() for row in sorted(rows)],
        "plans": [plan.to_dict() for name, plan in plans.items() if name not in published],
        "examples": [example.to_dict() for example in examples],
    }
