"""Library files: JSON, checked against the id that they carry."""

import json
from pathlib import Path

from ichnos.kernels.cards.library import Library
from ichnos.storage.errors import InputError


def read_library(path: str | Path) -> Library:
    try:
        return Library.from_dict(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read the library {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a usable library ({error}). Make one with `ichnos cards train`.") from error


def write_library(library: Library, path: Path) -> None:
    path.write_text(json.dumps(library.to_dict()), encoding="utf-8")
