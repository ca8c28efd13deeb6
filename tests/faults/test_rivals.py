"""Two commands at once on one archive."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import ichnos


def test_ingests_of_different_cards_into_a_new_archive_lose_none(archive, scan, tmp_path):
    for seed in range(24):
        scan(f"{seed % 3}/{seed}.png", seed)
    with ThreadPoolExecutor(3) as threads:
        added = threads.map(lambda rival: ichnos.cards.ingest(archive, tmp_path / rival).added, "012")
    assert list(added) == [8, 8, 8]
    verified = ichnos.verify(archive)
    assert (verified.cards, verified.damaged) == (24, [])


@pytest.mark.slow
def test_the_same_command_twice_at_once_does_the_job_once(job, tmp_path):
    job.prepare(tmp_path)
    with job.start(tmp_path) as first, job.start(tmp_path) as second:
        output = [command.communicate(timeout=300)[0] for command in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), output
    assert job.tables(tmp_path) == job.expected
    assert ichnos.verify(tmp_path / "archive").damaged == []


def test_pruning_during_an_ingest_takes_nothing_that_it_needs(ingest_job, survey, tmp_path):
    archive = tmp_path / "archive"
    ichnos.cards.ingest(archive, survey.scans, sheet=survey.sheet, progress=lambda *_: ichnos.prune(archive))
    assert ichnos.verify(archive).damaged == []
    assert ingest_job.tables(tmp_path) == ingest_job.expected
