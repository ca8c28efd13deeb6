"""What the methods know of each species, as plain data with an id."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ichnos.kernels.errors import CannotFitError

FORMAT = "ichnos-library-1"

Part = dict[str, Any]
"""One method's knowledge, as JSON data. Its ``"species"`` lists the names that it was given or trained on."""


@dataclass(frozen=True, eq=False)
class Library:
    """A library is never changed: training and updating make a new one, with a new id."""

    name: str
    parts: dict[str, Part]

    @cached_property
    def id(self) -> str:
        """A hash of the knowledge alone, so that renaming a library recomputes nothing."""
        return hashlib.sha256(json.dumps(self.parts, sort_keys=True).encode()).hexdigest()[:12]

    @property
    def species(self) -> tuple[str, ...]:
        return tuple(sorted({name for part in self.parts.values() for name in part["species"]}))

    def part(self, method: str) -> Part:
        if method not in self.parts:
            raise CannotFitError(f"library {self.name} has nothing for the {method} method; train one with that method")
        return self.parts[method]

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "name": self.name, "id": self.id, "parts": self.parts}

    @classmethod
    def from_dict(cls, data: Any) -> "Library":
        """The inverse of `to_dict`. Raises ValueError for anything else, and for a library changed since."""
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError(f"its format is not {FORMAT}")
        library = cls(str(data.get("name")), data.get("parts", {}))
        if library.id != data.get("id"):
            raise ValueError("its contents do not match its id, so it was edited or damaged")
        return library

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Library) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Library({self.name!r}, id={self.id!r}, species={self.species})"
