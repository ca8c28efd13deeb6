"""Which library a run uses."""

import json
import os

from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.starter import starter_library
from ichnos.storage.archive import Archive
from ichnos.storage.libraries import read_library
from ichnos.storage.runs import STARTER, recall, remember

LIBRARIES = "libraries"

AnyLibrary = Library | str | os.PathLike[str] | None


def choose_library(archive: Archive, library: AnyLibrary = None) -> Library:
    """A library, a file's, the ``"starter"``, or by default the one that this archive last used."""
    if isinstance(library, Library):
        return library
    if library is None:
        last = recall(archive, LIBRARIES)
        return starter_library() if last is None else Library.from_dict(json.loads(last))
    return starter_library() if library == STARTER else read_library(os.fspath(library))


def remember_library(archive: Archive, library: Library) -> None:
    remember(archive, LIBRARIES, None if library == starter_library() else json.dumps(library.to_dict()).encode())
