"""One name for each species, however a sheet writes it.

The canonical name is the scientific one. A name of one word is a genus. A species that is not listed here keeps the
name it was given, so any animal can be trained and tallied.
"""

import difflib
import re
import unicodedata
from functools import cache, lru_cache

from ichnos.storage.errors import InputError

NONE = "none"  # In a sheet or a table: the card is known to be blank.

# The first common name is the one shown.
_PREDATORS = {
    "Rattus": ("rat",),
    "Rattus rattus": ("ship rat", "ship's rat", "black rat", "roof rat"),
    "Rattus norvegicus": ("Norway rat", "brown rat", "Norwegian rat"),
    "Rattus exulans": ("kiore", "Pacific rat", "Polynesian rat", "kiore rat"),
    "Rattus tanezumi": ("Asian house rat",),
    "Mus musculus": ("mouse", "mice", "house mouse", "house mice", "lab mouse"),
    "Mustela": ("mustelid",),
    "Mustela erminea": ("stoat", "ermine", "short-tailed weasel"),
    "Mustela nivalis": ("weasel", "least weasel"),
    "Mustela furo": ("ferret", "Mustela putorius furo"),
    "Neogale vison": ("mink", "American mink", "Neovison vison", "Mustela vison"),
    "Erinaceus europaeus": ("hedgehog", "European hedgehog"),
    "Trichosurus vulpecula": ("possum", "brushtail possum", "common brushtail possum"),
    "Felis catus": ("cat", "feral cat"),
    "Urva auropunctata": ("mongoose", "small Indian mongoose", "Herpestes auropunctatus"),
}
_OTHERS = {
    "Aves": ("bird",),
    "Squamata": ("lizard",),
    "Scincidae": ("skink",),
    "Gekkota": ("gecko",),
    "Anura": ("frog",),
    "Caretta caretta": ("loggerhead",),
    "Chelonia mydas": ("green turtle", "green", "honu"),
    "Dermochelys coriacea": ("leatherback",),
    "Eretmochelys imbricata": ("hawksbill",),
    "Lepidochelys kempii": ("Kemp's ridley", "Atlantic ridley"),
    "Lepidochelys olivacea": ("olive ridley", "Pacific ridley"),
    "Natator depressus": ("flatback",),
}
_HIGHER_RANKS = {"Aves": "class", "Squamata": "order", "Anura": "order", "Gekkota": "infraorder"}
_COMMON = _PREDATORS | _OTHERS
_PREDATOR_GENERA = frozenset(name.split()[0] for name in _PREDATORS)

_FILLERS = frozenset({"sp", "spp", "specie", "species", "unspecified", "unknown", "unidentified", "sea", "turtle"})
_BLANK = frozenset({NONE, "nil", "blank", "empty", "nothing", "no", "no tracks", "no prints", "untracked", "0"})
_INVERTEBRATES = frozenset({"insect", "invertebrate", "weta", "beetle", "cockroach", "spider", "slug", "snail"})
_NOT_KNOWN = frozenset({"", "?", "unknown", "unidentified", "unsure", "not known", "not sure", "other", "tbc", "tbd"})
_UNREAD = frozenset({"unreadable", "missing", "lost", "damaged"})
_DOUBT = re.compile(r"[?/]|\b(or|maybe|possibl[ey]|probabl[ey]|likely|cf|not|no|yes|true|false)\b", re.IGNORECASE)
_SEPARATOR = re.compile(r"[;,+&|\n]|\band\b", re.IGNORECASE)
_SLIP_LIKENESS = 0.9  # One wrong letter in ten. No two listed species are this alike.


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """The scientific name for a common, abbreviated or scientific one.

    >>> canonical("Rat - Ship"), canonical("r. rattus"), canonical("Rattus sp.")
    ('Rattus rattus', 'Rattus rattus', 'Rattus')
    """
    return _listed(name) or " ".join(name.split()).capitalize()


def parse_species(text: str) -> tuple[str, ...] | None:
    """The species in a cell, sorted: ``()`` for a blank card and None when it is not known.

    What a sheet calls known outranks the machine, so a doubt or a slip of the pen is refused with InputError.
    """
    plain = " ".join(text.casefold().split())
    if plain in _NOT_KNOWN or plain in _UNREAD:
        return None
    if plain in _BLANK:
        return ()
    if _DOUBT.search(text):
        raise InputError("a known species must be certain: name it, join several with ';', or leave the cell empty")
    whole = _listed(text) if ";" not in text else None  # As in "Rat, ship".
    parts = [text] if whole else [part.strip() for part in _SEPARATOR.split(text) if part.strip()]
    return tuple(sorted({_checked(part) for part in parts if _key(part) not in _INVERTEBRATES})) if parts else None


def common_name(name: str) -> str:
    return _COMMON.get(name, (name,))[0]


def label(name: str) -> str:
    """Both names, for people: ``ship rat (Rattus rattus)``."""
    return f"{common_name(name)} ({name})" if name in _COMMON else name


def genus(name: str) -> str:
    return name.partition(" ")[0]


def rank(name: str) -> str:
    if " " in name:
        return "species"
    return _HIGHER_RANKS.get(name, "family" if name.endswith("idae") else "genus")


def is_predator(name: str) -> bool:
    """Whether it belongs to a genus of mammals that prey on island wildlife."""
    return genus(name) in _PREDATOR_GENERA


def _checked(name: str) -> str:
    if listed := _listed(name):
        return listed
    key = _key(name)
    if not re.search(r"[^\W\d_]{3}", key) or re.search(r"\d", key) or name.casefold() in _BLANK:
        raise InputError(f"'{name}' is no species; write a common or scientific name, or '{NONE}' for a blank card")
    meant = difflib.get_close_matches(key, _index(), n=1, cutoff=_SLIP_LIKENESS)
    # Taken as new species, "juvenile rat" and "rat tracks" would drop out of the rats' tally.
    meant = meant or [word for word in key.split() if word in _index() and word.capitalize() not in _COMMON]
    if meant:
        raise InputError(
            f"'{name}' is not a listed name. If you mean {label(_index()[meant[0]])}, write that; "
            "for another species, write its scientific name"
        )
    return canonical(name)


def _listed(name: str) -> str | None:
    """Also for a name glossed in brackets, as `label` writes it, if the two parts agree."""
    if found := _index().get(_key(name)):
        return found
    parts = {_index().get(_key(part)) for part in re.split(r"[()]", name) if part.strip()}
    return parts.pop() if len(parts) == 1 else None


def _key(name: str) -> str:
    """Blind to case, accents, punctuation, plurals and the order of words."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", letters))
    return " ".join(sorted(re.sub(r"(?<=[^su])s$", "", word) for word in words if word not in _FILLERS))


@cache
def _index() -> dict[str, str]:
    index = {}
    for name, common in _COMMON.items():
        abbreviated = re.sub(r"^(\w)\w+ ", r"\1 ", name)
        index.update(dict.fromkeys(map(_key, (name, abbreviated, *common)), name))
    return index
