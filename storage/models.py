"""Radar models: what each method has learned, as plain JSON with an id."""

import functools
import json
import os
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from ichnos.kernels.gpr.records import Parameters
from ichnos.storage.digests import digest
from ichnos.storage.errors import InputError

_FORMAT = "ichnos-model-1"
_MAX_BYTES = 64 * 2**20  # a model is a few thousand numbers


@dataclass(frozen=True)
class Model:
    """A model is never changed: learning makes a new one, with a new id.

    ``digs`` says what was found in each hole that it learned from, by ``dig_id``, so that none is learned twice.
    """

    name: str
    parts: dict[str, Parameters] = field(repr=False)
    digs: dict[str, str] = field(default_factory=dict, repr=False)

    @functools.cached_property
    def id(self) -> str:
        """A digest of the knowledge alone, so that a renamed model is the same model."""
        return digest(self.parts)[:12]

    def __str__(self) -> str:
        return f"{self.name} ({self.id})"

    def to_json(self) -> bytes:
        model = {"format": _FORMAT, "name": self.name, "id": self.id, "digs": self.digs, "parts": self.parts}
        return json.dumps(model).encode()

    @classmethod
    def from_json(cls, text: bytes) -> "Model":
        """Raises ValueError for anything but a model as it was written."""
        match json.loads(text):
            case {"format": str(format), "name": str(name), "id": id, "digs": dict(digs), "parts": dict(parts)} if (
                format == _FORMAT
            ):
                model = cls(name, parts, digs)
                if model.id != id:
                    raise ValueError("its contents do not match its id, so it was edited or damaged")
                return model
        raise ValueError(f"its format is not {_FORMAT}")


def read_model(path: str | os.PathLike[str]) -> Model:
    try:
        if Path(path).stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {_MAX_BYTES // 2**20} MiB")
        return Model.from_json(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a usable model ({error}). Make one with `ichnos gpr train`.") from error


@functools.cache
def starter_model() -> Model:
    """The model that comes with Ichnos, trained on its own simulated beaches."""
    return Model.from_json(files("ichnos.storage").joinpath("starter_model.json").read_bytes())
