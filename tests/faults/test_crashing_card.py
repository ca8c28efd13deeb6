"""A scan that takes its decoder's process down."""

import os
import uuid

import pytest

import ichnos

pytestmark = pytest.mark.slow

# Python runs this at the start of the command and of each worker. Opening the card as a picture ends the process.
CRASH = """
import os, PIL.Image

def open_or_crash(file, *args, open_picture=PIL.Image.open, **kwargs):
    if {name!r} in str(file) + str(getattr(file, "name", "")):
        os._exit(139)
    return open_picture(file, *args, **kwargs)

PIL.Image.open = open_or_crash
"""


@pytest.fixture
def culprit(survey, tmp_path, monkeypatch):
    name = sorted(survey.scans.rglob("*.jpg"))[5].name
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(CRASH.format(name=name))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    return name


def run(job, folder, *options):
    with job.start(folder, *options) as command:
        output, _ = command.communicate(timeout=300)
    return command.returncode, output


def test_the_card_is_refused_the_rest_finish_and_a_later_ingest_takes_it(culprit, ingest_job, cli, tmp_path):
    status, output = run(ingest_job, tmp_path, "--workers", "2")
    assert (status, culprit in output) == (3, True)
    cards = ichnos.cards.identify(tmp_path / "archive").cards
    [unreadable] = cards.loc[cards["status"] == "unreadable", "file"]
    assert (unreadable.endswith(culprit), len(cards)) == (True, 12)

    assert cli(*ingest_job.words(tmp_path)).status == 0  # This process has no such fault.
    assert ingest_job.tables(tmp_path)["islands.csv"] == ingest_job.expected["islands.csv"]


def test_a_small_ingest_that_the_card_ended_finishes_when_run_again(culprit, ingest_job, tmp_path):
    folder = tmp_path / uuid.uuid4().hex  # The user's cache remembers a command that crashed, and pytest reuses paths.
    assert run(ingest_job, folder)[0] == 139
    status, output = run(ingest_job, folder)
    assert (status, culprit in output) == (3, True)
    assert ichnos.verify(folder / "archive").cards == 11
