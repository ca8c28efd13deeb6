"""Ichnos works away from its checkout, however it was installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_an_install(source, tmp_path):
    clone, site = tmp_path / "clone", tmp_path / "site"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone], check=True)
        (requirement,) = tmp_path.glob("*.whl")
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, requirement], check=True)
    shutil.rmtree(clone, ignore_errors=True)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "ichnos"}

    # -S keeps the checkout's editable install out; the dependencies are still found on the path.
    paths = os.pathsep.join([str(site), *(path for path in sys.path if path.endswith("site-packages"))])
    command = [sys.executable, "-S", "-m", "ichnos", "demo", "shown"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": paths}, check=True)
    assert pd.read_csv(tmp_path / "shown/cards/islands.csv")["tracked"].sum() > 0
    assert (pd.read_csv(tmp_path / "shown/gpr/nests.csv")["rank"] == 1).sum() == 4
    assert all((tmp_path / "shown" / job / "report.html").exists() for job in ("cards", "gpr"))
