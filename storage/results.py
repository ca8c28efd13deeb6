"""Result files: written whole or not at all, and never over a person's edits."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ichnos.storage.digests import digest_file
from ichnos.storage.errors import IchnosError

_LEDGER = ".ichnos-written"  # the digest of every file that we have put in this folder


@contextmanager
def results_folder(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """Lend an empty folder to write in. On success its files move to ``folder``, unless one there is not ours."""
    target = Path(folder).expanduser()
    if target.exists() and not target.is_dir():
        raise IchnosError(f"{target} is a file, and results need a folder.")
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".ichnos-draft-", dir=target, ignore_cleanup_errors=True) as draft:
        yield Path(draft)
        _publish(Path(draft), target)


@contextmanager
def result_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """As ``results_folder``, for one file, or one folder such as a zarr store."""
    with results_folder(Path(path).parent) as draft:
        yield draft / Path(path).name


def _publish(draft: Path, target: Path) -> None:
    drafts = {path.relative_to(draft): digest_file(path) for path in sorted(draft.rglob("*")) if path.is_file()}
    present = {name: digest_file(target / name) for name in drafts if (target / name).exists()}
    with (target / _LEDGER).open("a+", encoding="ascii", errors="replace") as ledger:
        ledger.seek(0)
        ours = set(ledger.read().split())
        if edited := [str(target / name) for name, was in present.items() if was not in ours and was != drafts[name]]:
            raise IchnosError(
                f"Nothing was written, because {', '.join(edited[:5])} was edited, or was not written by Ichnos. "
                "Rename or move it, or choose another place for the results."
            )
        ledger.writelines(f"{digest}\n" for digest in set(drafts.values()) - ours)
    for name in drafts:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            (draft / name).replace(target / name)
        except PermissionError as error:
            raise IchnosError(
                f"{target / name} cannot be replaced. Close it in other programs, and run again."
            ) from error
