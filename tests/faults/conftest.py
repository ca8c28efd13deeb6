import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import ichnos
from ichnos.simulate import beach


@dataclass
class Job:
    """A command, the archive that it starts from, and the tables that an unbroken run leads to."""

    name: str
    before: Path | None
    inputs: list = field(default_factory=list)
    expected: dict = field(default_factory=dict)

    def prepare(self, folder):
        folder.mkdir(exist_ok=True)
        if self.before:
            shutil.copytree(self.before, folder / "archive")

    def words(self, folder):
        out = [] if self.name == "cards ingest" else ["--out", folder / "out"]
        return [*self.name.split(), *map(str, [folder / "archive", *self.inputs, *out])]

    def start(self, folder, *options):
        command = [sys.executable, "-m", "ichnos", *self.words(folder), *options]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def tables(self, folder):
        if self.name == "cards ingest":
            ichnos.cards.identify(folder / "archive", folder / "out")
        tables = {path.name: path.read_text(encoding="utf-8") for path in (folder / "out").glob("*.csv")}
        assert len(tables) >= 3
        return tables


@pytest.fixture(scope="session")
def grids(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grids")
    beach.write_survey(folder, grids=4, layout=beach.grid_layout(1.5, 1.5))
    return folder


@pytest.fixture(scope="session")
def ingest_job(survey, tmp_path_factory):
    job, folder = Job("cards ingest", None, [survey.scans, "--sheet", survey.sheet]), tmp_path_factory.mktemp("ingest")
    ichnos.cards.ingest(folder / "archive", survey.scans, sheet=survey.sheet)
    job.expected = job.tables(folder)
    return job


@pytest.fixture(scope="session")
def identify_job(survey, ingest_job, tmp_path_factory):
    """With the marks that ingest stored taken away, so that this job has every stage to do."""
    before = tmp_path_factory.mktemp("identify") / "archive"
    ichnos.cards.ingest(before, survey.scans, sheet=survey.sheet)
    shutil.rmtree(before / "stages")
    return Job("cards identify", before, [], ingest_job.expected)


@pytest.fixture(scope="session")
def crossval_job(grids, tmp_path_factory):
    before, folder = tmp_path_factory.mktemp("dug") / "archive", tmp_path_factory.mktemp("crossval")
    ichnos.gpr.ingest(before, grids / "lines.csv", grids / "digs.csv")
    job = Job("gpr crossval", before, ["--method", "all"])
    job.prepare(folder)
    ichnos.gpr.crossval(folder / "archive", folder / "out", method="all")
    job.expected = job.tables(folder)
    return job


@pytest.fixture(params=["ingest", "identify", "crossval"])
def job(request):
    return request.getfixturevalue(f"{request.param}_job")
