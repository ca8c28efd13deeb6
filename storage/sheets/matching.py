"""Which file a sheet's row means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ichnos.storage.errors import InputError

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_Parts = tuple[str, ...]


def rows_of_files(sheet: pd.DataFrame, names: Sequence[str], paths: Sequence[Path | str]) -> list[dict[int, int]]:
    """For each scan file, the positions of its rows in a cards sheet, by page; 0 stands for a row with no page.

    A row may give the scan's name in any case or Unicode form, without its folders or suffix, or with more of its
    path. Raises InputError where a row could mean two files, or two rows say different things of one card.
    """
    scans = _Scans(list(names), [str(path) for path in paths])
    rows: dict[str, dict[int, int]] = defaultdict(dict)
    for position, (file, page) in enumerate(zip(sheet["file"].tolist(), sheet["page"].fillna(0).tolist(), strict=True)):
        found = scans.find(file)
        if len(found) > 1:
            raise InputError(
                f"Row {sheet['row'].iloc[position]} of the sheet has '{file}', which could be "
                f"{' or '.join(repr(scans.name[path]) for path in sorted(found)[:3])}. Write its folder and suffix too."
            )
        if found and (earlier := rows[found[0]].setdefault(page, position)) != position:
            _check_same(sheet.iloc[[earlier, position]], scans.name[found[0]])
    return [rows.get(path, {}) for path in scans.paths]


def find_beside(folder: Path, name: str) -> Path:
    """``folder / name``, as it is spelt on this disk: sheets travel between systems that differ on case and accents."""
    if _exists(folder / name):
        return folder / name
    path = folder
    for part in Path(name).parts:
        if not _exists(path / part) and _exists(path) and path.is_dir():
            alike = [entry.name for entry in path.iterdir() if _parts(entry.name) == _parts(part)]
            part = alike[0] if len(alike) == 1 else part
        path /= part
    return path


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # Such as a name too long for the disk.
        return False


class _Scans:
    """Scans, known by their paths, and found by ever looser forms of their names."""

    def __init__(self, names: list[str], paths: list[str]) -> None:
        self.paths = paths
        self.name = dict(zip(paths, names, strict=True))
        self._exact: dict[str, list[str]] = defaultdict(list)
        for path, name in self.name.items():
            self._exact[name].append(path)
        self._indexes: dict[tuple[int | str, bool], dict[_Parts, list[str]]] = {}

    def find(self, file: str) -> list[str]:
        if file in self._exact:
            return self._exact[file]
        if not (parts := _parts(file)):
            return []
        for bare in (False, True):
            if found := self._index("name", bare).get(parts) or self._index(len(parts), bare).get(parts):
                return found
        if _ABSOLUTE.match(file):  # From another computer: the scan's name and the folder that holds it must agree.
            for depth in range(len(parts) - 1, 1, -1):
                found = self._index(depth, False).get(parts[-depth:], [])
                if found := [path for path in found if self.name[path].count("/") + 1 < depth]:
                    return found
        return []

    def _index(self, depth: int | str, bare: bool) -> dict[_Parts, list[str]]:
        """Paths by their scan's name, or by their last ``depth`` parts; if ``bare``, without the suffix."""
        if (depth, bare) not in self._indexes:
            index = self._indexes[depth, bare] = defaultdict(list)
            for path, name in self.name.items():
                *folders, last = _parts(name) if isinstance(depth, str) else _parts(path)[-depth:]
                index[*folders, last.rpartition(".")[0] if bare else last].append(path)
        return self._indexes[depth, bare]


def _parts(name: str) -> _Parts:
    folded = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    return tuple(" ".join(part.split()) for part in folded.split("/") if part not in ("", ".", ".."))


def _check_same(pair: pd.DataFrame, name: str) -> None:
    said = pair.drop(columns=["row", "file", "extra"])
    if differing := [column for column in said.columns if said[column].nunique(dropna=False) > 1]:
        first, second = pair["row"]
        raise InputError(
            f"Rows {first} and {second} of the sheet are both for '{name}', and differ in {', '.join(differing)}. "
            "Keep one row for each card; give the pages of a file a 'page' each, and join several species with ';'."
        )
