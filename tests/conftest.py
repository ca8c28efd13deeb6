import signal
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from ichnos.cli.main import main
from ichnos.simulate.cards import SMALL
from ichnos.simulate.survey import write_survey

SLURM_CONF = Path("/run/ichnos-slurm/slurm.conf")


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


class Ran(NamedTuple):
    status: int
    output: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["ichnos", *map(str, words)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code or 0, "".join(capsys.readouterr()))

    return run


@pytest.fixture
def slurm(monkeypatch, tmp_path):
    """Point Slurm's commands at the one-node cluster that .ci/slurm starts. No other Slurm is ever used."""
    if not SLURM_CONF.exists():
        pytest.skip("Slurm is not running: .ci/slurm starts it")
    monkeypatch.setenv("SLURM_CONF", str(SLURM_CONF))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    """Twelve small simulated cards from two islands, with their sheet and truth. Tests must not change them."""
    islands = {"Motu Iti": {"Rattus rattus": 0.7}, "Motu Nui": {"Mus musculus": 0.7}}
    return write_survey(tmp_path_factory.mktemp("survey"), islands, lines=2, tunnels=3, style=SMALL)


@pytest.fixture
def scan(tmp_path):
    """Write a small blank scan whose pixels depend only on its seed, and return its path."""

    def write(name, seed, dpi=300):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(seed).integers(235, 245, (640 + seed % 7, 560 - seed % 5), np.uint8)
        Image.fromarray(pixels).save(path, **({"dpi": (dpi, dpi)} if dpi else {}))
        return path

    return write


@pytest.fixture
def sheet(tmp_path):
    def write(*lines):
        path = tmp_path / "sheet.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return write


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "archive"
