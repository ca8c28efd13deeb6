"""Public names that are imported on first use, so that starting up costs nothing."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any


def lazy_names(homes: Mapping[str, str]) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """A module's ``__getattr__``, ``__dir__`` and ``__all__``, from the module that each name lives in or is."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"there is no {name!r} here; the names are {', '.join(sorted(homes))}")
        module = importlib.import_module(homes[name])
        return getattr(module, name) if homes[name] != f"ichnos.{name}" else module

    return find, lambda: sorted(homes), sorted(homes)
