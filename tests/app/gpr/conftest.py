import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from ichnos import gpr
from ichnos.kernels.gpr.methods import METHODS
from ichnos.simulate.beach import Beach, grid_layout, write_survey

LAYOUT = grid_layout(1.6, 1.6, 0.4)
EASY = Beach(decoys_per_m2=0.4, decoy_strength=0.5, nest_strength=1.4, noise=0.03)


@dataclass
class Survey:
    """Simulated files, with their truth. G04 holds no nest."""

    folder: Path
    truth: dict

    @property
    def lines(self):
        return self.folder / "lines.csv"

    @property
    def digs(self):
        return self.folder / "digs.csv"

    def sheet(self, name, change):
        """Write a changed copy of the lines sheet."""
        change(pd.read_csv(self.lines)).to_csv(self.folder / name, index=False)
        return self.folder / name

    def copy(self, folder):
        return Survey(shutil.copytree(self.folder, folder), self.truth)


def _survey(folder, grids, seed):
    return Survey(folder, write_survey(folder, grids, seed, EASY, layout=LAYOUT))


@pytest.fixture(scope="session")
def beach(tmp_path_factory):
    return _survey(tmp_path_factory.mktemp("beach"), 5, 1)


@pytest.fixture(scope="session")
def next_season(tmp_path_factory):
    """Another G01, with the same file names and layout."""
    return _survey(tmp_path_factory.mktemp("next-season"), 1, 2)


@pytest.fixture(scope="session")
def _one_grid(tmp_path_factory):
    return _survey(tmp_path_factory.mktemp("one-grid"), 1, 3)


@pytest.fixture
def one_grid(_one_grid, tmp_path):
    """A grid of ten lines, whose files a test may spoil."""
    return _one_grid.copy(tmp_path / "survey")


@pytest.fixture(scope="session")
def _mapped(beach, tmp_path_factory):
    archive = tmp_path_factory.mktemp("mapped") / "archive"
    gpr.ingest(archive, beach.lines)
    gpr.locate(archive)
    gpr.locate(archive, method="rules")
    return archive


@pytest.fixture
def undug(_mapped, tmp_path):
    """An archive of the beach's lines, with their evidence extracted."""
    return shutil.copytree(_mapped, tmp_path / "undug")


@pytest.fixture
def dug(_mapped, beach, tmp_path):
    archive = shutil.copytree(_mapped, tmp_path / "dug")
    gpr.ingest(archive, digs=beach.digs)
    return archive


@pytest.fixture
def calls(monkeypatch):
    """Counts the kernels' extract, fit and locate calls in this process."""
    counts = Counter()

    class Counted:
        def __init__(self, method):
            self.method = method

        def __getattr__(self, name):
            counts[name] += name in ("extract", "fit", "locate")
            return getattr(self.method, name)

    for name, method in METHODS.items():
        monkeypatch.setitem(METHODS, name, Counted(method))
    return counts
