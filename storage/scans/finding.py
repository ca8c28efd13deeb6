"""Which files in a folder are scans, and what each is called."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from ichnos.storage.errors import InputError

SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".pdf"})
# These are not read. They are listed all the same, so that a card saved as one is refused by name and not overlooked.
OTHER_PICTURES = frozenset({".heic", ".heif", ".avif", ".webp", ".gif", ".jp2", ".jxl", ".psd", ".dng"})
PICTURES = SUFFIXES | OTHER_PICTURES

_SHEETS = frozenset({".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"})
_LITTER = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "system volume information"})


class ScanFile(NamedTuple):
    """``name`` is relative to the ingested folder, with ``/``, in composed Unicode."""

    path: Path
    name: str


def find_scans(paths: Iterable[str | Path]) -> list[ScanFile]:
    """The scans among ``paths`` and under those that are folders, sorted by name.

    Where two of the given folders hold the same name, every name is taken from the folders' common parent instead.
    """
    roots: dict[Path, Path] = {}
    for given in paths:
        path = Path(os.path.abspath(given))  # noqa: PTH100  (resolve() would rename a link after its target)
        if path.is_dir():
            for file in _pictures_under(path):
                roots[file] = min(path, roots.get(file, path))
        elif not path.is_file():
            raise InputError(f"{given}: there is no such file or folder.")
        elif not _is_litter(path.name) and path.suffix.lower() not in _SHEETS:
            roots.setdefault(path, path.parent)

    scans = [ScanFile(file, _name(file, root)) for file, root in roots.items()]
    if len({scan.name for scan in scans}) < len(scans) and len({root.anchor for root in roots.values()}) == 1:
        parent = Path(os.path.commonpath(list(set(roots.values()))))
        scans = [ScanFile(file, _name(file, parent)) for file in roots]
    return sorted(scans, key=lambda scan: (scan.name, str(scan.path)))


def _pictures_under(root: Path) -> Iterator[Path]:
    visited = set()
    for folder, folders, files in os.walk(root, onerror=_cannot_list, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:  # A link back to a parent would go round for ever.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        for name in files:
            file = Path(folder, name)
            if file.suffix.lower() in PICTURES and not _is_litter(name):
                yield file


def _cannot_list(error: OSError) -> NoReturn:
    raise InputError(f"{error.filename}: the folder cannot be listed ({error.strerror}).") from error


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def _name(file: Path, root: Path) -> str:
    relative = "/".join(file.parts[len(root.parts) :])
    return unicodedata.normalize("NFC", os.fsencode(relative).decode("utf-8", "replace"))
