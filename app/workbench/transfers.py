"""Files on their way in from a browser, or out to one. They wait in a private temporary folder."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from werkzeug.security import safe_join

from ichnos.storage.errors import InputError


@dataclass(frozen=True)
class Limits:
    """A 1200 dpi card is about 200 MB as a plain TIFF, and a season is a few thousand cards."""

    file_bytes: int = 2 * 10**9
    upload_bytes: int = 100 * 10**9
    files: int = 20_000

    def __str__(self) -> str:
        at_a_time = f"{self.files:,} files and {self.upload_bytes / 1e9:g} GB at a time"
        return f"{at_a_time}, and {self.file_bytes / 1e9:g} GB a file"


LIMITS = Limits()


@dataclass
class _Room:
    files: int
    size: int


class Transfers:
    def __init__(self) -> None:
        self._root = tempfile.TemporaryDirectory(prefix="ichnos-workbench-", ignore_cleanup_errors=True)
        self._uploads: dict[str, _Room] = {}
        self._downloads: dict[str, Path] = {}

    def close(self) -> None:
        self._root.cleanup()

    def begin_upload(self, files: int, size: int, largest: int) -> str:
        """Refuse at once what would not fit; otherwise name a folder for it."""
        if files > LIMITS.files or size > LIMITS.upload_bytes or largest > LIMITS.file_bytes:
            raise InputError(f"The workbench takes up to {LIMITS}. Add fewer, or use the command line.")
        if size > shutil.disk_usage(self._root.name).free:
            raise InputError("The disk has no room for a passing copy of these files. The command line needs none.")
        folder = self.new_folder()
        self._uploads[folder.name] = _Room(files, size)
        return folder.name

    def receive(self, upload: str, name: str, size: int, content: IO[bytes]) -> None:
        """Store a file under its own name, which may include folders. No name can lead out of the upload."""
        room = self._room(upload)
        path = safe_join(str(Path(self._root.name, upload)), name)
        names_a_stream = os.name == "nt" and ":" in name
        if path is None or names_a_stream or "\0" in name or {"", ".", ".."} & set(name.split("/")):
            raise InputError(f"{name!r} cannot be a file's name.")
        if room.files < 1 or size > room.size:
            raise InputError(f"{name} is more than this upload announced.")
        room.files, room.size = room.files - 1, room.size - size
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            with Path(path).open("xb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            raise InputError(f"{name} could not be received: {error.strerror}.") from error

    @contextmanager
    def uploaded(self, upload: str) -> Iterator[Path]:
        """Lend an upload's folder, then delete it."""
        self._room(upload)
        del self._uploads[upload]
        folder = Path(self._root.name, upload)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def without_folders(self, message: str) -> str:
        """A message about an uploaded file, less the place where the file waited and the field that it came in."""
        return re.sub(re.escape(self._root.name) + r"[/\\]\w+[/\\]\w+[/\\]", "", message)

    def new_folder(self) -> Path:
        folder = Path(self._root.name, secrets.token_hex(8))
        folder.mkdir()
        return folder

    def offer(self, file: Path) -> str:
        """The address from which a file can be downloaded."""
        self._downloads[key := secrets.token_hex(8)] = file
        return f"/downloads/{key}"

    def offered(self, key: str) -> Path | None:
        return self._downloads.get(key)

    def _room(self, upload: str) -> _Room:
        if upload not in self._uploads:
            raise InputError("Choose the files again: the workbench no longer has them.")
        return self._uploads[upload]
