"""Template extraction, the choice of weights, and dynamic template updating.

The paper's training prints were picked out and named by hand. Here rough templates of the card's own species pick
them out, and a print's side is read from its trackway.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import mode

import numpy as np

from ichnos.kernels.cards.library import Library, Part
from ichnos.kernels.cards.paper.matching import Match, Matcher, places
from ichnos.kernels.cards.paper.starter import seeds
from ichnos.kernels.cards.paper.templates import Database, FootTemplate, Scoring, most_representative
from ichnos.kernels.cards.records import Lesson, Marks, Print
from ichnos.kernels.errors import CannotFitError


@dataclass(frozen=True)
class TrainingSettings:
    rounds: int = 3  # of picking; the shapes settle by then
    sizes: tuple[float, ...] = (0.8, 0.9, 1, 1.1, 1.22)  # of a species' median print: young to old
    toe_ratio: float = 4  # the areas of one print's toes differ by less
    kept_share: float = 0.75  # of the training prints, as in the paper
    most_templates: int = 24  # for each species, fore and hind apart; the paper advises 100 in all for three species
    most_candidates: int = 400  # compared pair by pair
    most_cards: int = 60  # of each species; far more prints than there are templates to choose
    weights: tuple[float, ...] = (1, 0.5, 2)  # tried for area and angle, against 1 for distance
    folds: int = 3
    trial_prints: int = 12  # of each card, so that a mouse's many prints do not choose the weights
    update_score: float = 0.8  # the paper's "high similarity value"
    trackway_widths: float = 5  # the other side's prints lie within this many print widths


SETTINGS = TrainingSettings()
PICKING = Scoring(area=0.5, threshold=0.5)  # lenient, because the species is known


def train(cards: Sequence[Marks], species: Sequence[tuple[str, ...]], base: Library | None) -> Part:
    """Templates from the cards that hold one species. Blank and mixed cards teach this method nothing."""
    picked: list[tuple[np.ndarray, list[Match]]] = []
    for name in sorted({names[0] for names in species if len(names) == 1}):
        own = [marks.blobs for marks, names in zip(cards, species, strict=True) if names == (name,)]
        picked += _pick_prints(name, own[:: -(-len(own) // SETTINGS.most_cards)])
    prints = [_clear_prints(blobs, matches) for blobs, matches in picked]
    earlier = Database.from_part(base.part("paper")).templates if base else ()
    templates = _select([each for card in prints for each in card], earlier)
    if not templates:
        raise CannotFitError("no card of one known species holds a print with all its toes")
    return Database(templates, _best_weights(picked, prints)).to_part()


def update(lessons: Sequence[Lesson], library: Library, sure: bool) -> Part:
    """Add confirmed prints and, if ``sure``, those that pass the paper's two gates; then choose templates afresh."""
    database = Database.from_part(library.part("paper"))
    matcher = Matcher(database.templates)
    prints: list[FootTemplate] = []
    for marks, species, confirmed in lessons:
        prints += [each for print_ in confirmed for each in _confirmed(marks.blobs, print_, database)]
        for match in matcher.find_prints(marks.blobs, database.scoring) if sure else ():
            if (species is None or match.template.species in species) and _passes_gates(match, marks.blobs):
                prints.append(match.as_template(marks.blobs))
    return database._replace(templates=_select(prints, database.templates)).to_part()


def _passes_gates(match: Match, blobs: np.ndarray) -> bool:
    """A high score, and the end-toe rule. The rule is the rats' own, so other animals follow their template."""
    if match.score < SETTINGS.update_score or not _is_clear(match, blobs):
        return False
    expected = match.template.species.startswith("Rattus") or match.template.passes_end_toe_rule()
    return match.as_template(blobs).passes_end_toe_rule() == expected


def _confirmed(blobs: np.ndarray, print_: Print, database: Database) -> list[FootTemplate]:
    """The print that a person named, as a template, if all its toes can be found."""
    own = [each for each in database.templates if each.species == print_.species] + seeds(print_.species)
    own = [each for each in own if each.hind == print_.foot.endswith("hind")]
    distances_mm = np.abs(places(blobs) - complex(print_.x_mm, print_.y_mm))
    matches = Matcher(own).match(blobs, PICKING, np.argsort(distances_mm, kind="stable")[:3])
    whole = [each for each in matches if each.toes.min() >= 0 and distances_mm[each.pad] < each.template.width_mm / 3]
    best = sorted(whole, key=lambda match: match.score)[-1:]
    return [replace(match.as_template(blobs), foot=print_.foot, confirmed=True) for match in best]


def _pick_prints(species: str, cards: Sequence[np.ndarray]) -> list[tuple[np.ndarray, list[Match]]]:
    """Each card's prints, found with rough templates, then again with the median shapes of those found."""
    templates = seeds(species)
    for _ in range(SETTINGS.rounds):
        matcher = Matcher(templates)
        picked = [(blobs, matcher.find_prints(blobs, PICKING)) for blobs in cards]
        found = [each for blobs, matches in picked for each in _clear_prints(blobs, matches)]
        medians = [_median(own) for hind in (False, True) if (own := [each for each in found if each.hind == hind])]
        templates = [median.scaled(size) for median in medians for size in SETTINGS.sizes]
    return picked


def _median(prints: Sequence[FootTemplate]) -> FootTemplate:
    rights = [each.as_right() for each in prints]
    usual = mode(len(each.ellipses) for each in rights)
    return replace(rights[0], ellipses=np.median([each.ellipses for each in rights if len(each.ellipses) == usual], 0))


def _is_clear(match: Match, blobs: np.ndarray) -> bool:
    """Whether a person would pick this print: all its toes, much alike, and nothing else among them."""
    areas_mm2 = blobs["area_mm2"][match.seen]
    if match.toes.min() < 0 or areas_mm2.max() > SETTINGS.toe_ratio * areas_mm2.min():
        return False
    offsets = (places(blobs) - places(blobs[match.pad])) * np.exp(-1j * match.heading_rad(blobs))
    reach_mm = np.abs(offsets[match.seen]).max()
    among = (np.abs(offsets) < reach_mm) & (offsets.real > reach_mm / 5) & (blobs["area_mm2"] > areas_mm2.min() / 2)
    among[match.seen] = False
    return not among.any()


def _clear_prints(blobs: np.ndarray, matches: Sequence[Match]) -> list[FootTemplate]:
    """The prints fit to be templates. One whose fellow prints lie to its left is a right foot."""
    centres = places(blobs[[match.pad for match in matches]])
    headings = np.exp(1j * np.array([match.heading_rad(blobs) for match in matches]))
    prints = []
    for match, centre, heading in zip(matches, centres, headings, strict=True):
        if _is_clear(match, blobs):
            template = match.as_template(blobs)
            fellows = np.abs(centres - centre) < SETTINGS.trackway_widths * template.width_mm
            fellows &= (headings / heading).real > 0.5
            if np.count_nonzero(fellows) > 1:
                left = (np.sum(centres[fellows] - centre) / headings[fellows].sum()).imag > 0
                template = replace(template, foot=f"{'left' if left else 'right'} {template.foot.split()[1]}")
            prints.append(template)
    return prints


def _select(prints: Iterable[FootTemplate], earlier: Sequence[FootTemplate]) -> tuple[FootTemplate, ...]:
    """The most representative fore and hind prints of each species. A database never shrinks."""
    distinct: dict[bytes, FootTemplate] = {}
    for each in (*earlier, *prints):
        shape = np.sort(each.ellipses[:, 2].round(3)).tobytes()  # the same print, whatever it was matched with
        first = distinct.setdefault(shape, each)
        if each.confirmed:
            distinct[shape] = (
                each if (first.species, first.foot) != (each.species, each.foot) else replace(first, confirmed=True)
            )
    templates: list[FootTemplate] = []
    for group in sorted({(each.species, each.hind) for each in distinct.values()}):
        own = [each for each in distinct.values() if (each.species, each.hind) == group]
        candidates = [each for each in own if not each.confirmed][: SETTINGS.most_candidates]
        count = min(int(np.ceil(SETTINGS.kept_share * len(candidates))), SETTINGS.most_templates)
        before = sum((each.species, each.hind) == group and not each.confirmed for each in earlier)
        templates += [each for each in own if each.confirmed] + most_representative(candidates, max(count, before))
    return tuple(templates)


def _best_weights(picked: Sequence[tuple[np.ndarray, list[Match]]], prints: Sequence[list[FootTemplate]]) -> Scoring:
    """The weights that name most training prints rightly from other cards' templates. Ties keep equal weights."""
    trials = [Scoring(1, area, angle) for area, angle in product(SETTINGS.weights, repeat=2)]
    right = np.zeros(len(trials))
    for fold in range(SETTINGS.folds):
        others = [each for index, card in enumerate(prints) if index % SETTINGS.folds != fold for each in card]
        matcher = Matcher(_select(others, ()))
        for blobs, known in picked[fold :: SETTINGS.folds]:
            pads = np.array([match.pad for match in known[: SETTINGS.trial_prints]], np.int64)
            for index, scoring in enumerate(trials):
                matches = matcher.match(blobs, scoring, pads)
                right[index] += sum(match.template.species == known[0].template.species for match in matches)
    return trials[int(np.argmax(right))]
