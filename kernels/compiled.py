"""Numba's options, set once, and a compiled-code cache that is safe to share among processes.

Numba's own cache sits beside the source, goes stale when a helper in another file changes, and can be corrupted by
processes that compile at once. Ours is a per-user folder named by a hash of a subpackage's ``*_loops.py`` files, and
one process at a time fills it. So a compiled function lives in such a file, and calls only its siblings.
"""

import functools
import hashlib
import inspect
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import filelock
import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordered sums let loops use SIMD. NaN and infinity keep their meaning.
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}
_CACHE = Path(os.environ.get("ICHNOS_CACHE") or platformdirs.user_cache_dir("ichnos")) / "kernels"


def compiled(function: Function) -> Function:
    """Compile a loop on its first call, and keep the machine code for later processes."""
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder(Path(inspect.getfile(function)).parent))
    try:
        return cast(Function, numba.njit(**_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


@functools.cache
def _cache_folder(subpackage: Path) -> Path:
    sources = [Path(__file__), *sorted(subpackage.glob("*_loops.py"))]
    return _CACHE / hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


class _OneCompilerAtATime(event.Listener):
    """Holds a file lock while numba loads, compiles or saves one of our loops."""

    def __init__(self) -> None:
        _CACHE.mkdir(parents=True, exist_ok=True)
        self.lock = filelock.FileLock(_CACHE / "lock")

    def on_start(self, _: event.Event) -> None:
        self.lock.acquire()

    def on_end(self, _: event.Event) -> None:
        self.lock.release()


class _SaysItIsCompiling(event.Listener):
    said = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("ichnos."):
            self.said = True
            logging.getLogger("ichnos").warning("Compiling the kernels for this computer. Later runs start at once.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compiler_lock", _OneCompilerAtATime())
event.register("numba:compile", _SaysItIsCompiling())
