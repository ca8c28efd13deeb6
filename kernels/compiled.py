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
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: under it a helper rounds one way when just compiled and another when cached, so workers would disagree.
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}
_CACHE = Path(os.environ.get("ICHNOS_CACHE") or platformdirs.user_cache_dir("ichnos")) / "kernels"


def compiled(function: Function) -> Function:
    """Compile a loop on its first call, and keep the machine code for later processes."""
    folder, lock = _cache_for(Path(inspect.getfile(function)).parent)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(**_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    if hasattr(dispatcher, "compile"):  # it is still the plain function under NUMBA_DISABLE_JIT
        compile_alone = lock(dispatcher.compile)  # numba loads, compiles and saves within this one call

        def compile_in_turn(signature: Any) -> Any:
            _warm_up()
            return compile_alone(signature)

        dispatcher.compile = compile_in_turn
    return cast(Function, dispatcher)


@functools.cache
def _warm_up() -> None:
    """Most of a first load is numba's own start. Within the cache's lock, workers would queue for it."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()


@functools.cache
def _cache_for(subpackage: Path) -> tuple[Path, filelock.BaseFileLock]:
    sources = [Path(__file__), *sorted(subpackage.glob("*_loops.py"))]
    folder = _CACHE / hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(
            f"Compiled kernels cannot be kept in {_CACHE}. Set ICHNOS_CACHE to a folder of your own."
        ) from error
    return folder, filelock.FileLock(folder / "lock")


class _SaysItIsCompiling(event.Listener):
    said = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("ichnos."):
            self.said = True
            logging.getLogger("ichnos").warning("Compiling the kernels for this computer. Later runs start at once.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _SaysItIsCompiling())
