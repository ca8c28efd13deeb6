"""Both jobs on an archive in a bucket, served by moto on loopback."""

import os
import uuid
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import s3fs
from moto.server import ThreadedMotoServer

import ichnos


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    absent = str(tmp_path_factory.mktemp("aws") / "absent")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        server.start()
        environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": absent,
            "AWS_SHARED_CREDENTIALS_FILE": absent,
            "no_proxy": "127.0.0.1",
        }
        for name, value in environment.items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        files = s3fs.S3FileSystem(use_listings_cache=False)
        files.mkdir("survey")
        yield files
        s3fs.S3FileSystem.clear_instance_cache()
        server.stop()


@pytest.fixture
def url(s3):
    return f"s3://survey/{uuid.uuid4().hex}/archive"


def tables(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.csv")}


@pytest.mark.parametrize("options", [[], pytest.param(["--workers", "2"], marks=pytest.mark.slow)])
def test_cards_give_the_tables_that_a_folder_gives(url, options, ingest_job, cli, tmp_path):
    assert cli("cards", "ingest", url, *ingest_job.inputs, *options).status == 0
    assert cli("cards", "identify", url, "--out", tmp_path, *options).status == 0
    assert tables(tmp_path) == ingest_job.expected
    assert ichnos.cards.identify(url).readings.computed == 0
    assert cli("verify", url).status == 0


@pytest.mark.slow
def test_radar_gives_the_tables_that_a_folder_gives(url, grids, crossval_job, cli, tmp_path):
    assert cli("gpr", "ingest", url, "--lines", grids / "lines.csv", "--digs", grids / "digs.csv").status == 0
    assert cli("gpr", "crossval", url, "--method", "all", "--out", tmp_path / "scores").status == 0
    assert tables(tmp_path / "scores") == crossval_job.expected
    crossval_job.prepare(tmp_path)
    there, here = (ichnos.gpr.dig(archive, "G01", 0.2, 0.2, "empty") for archive in (url, tmp_path / "archive"))
    pd.testing.assert_frame_equal(there.nests, here.nests)
    assert there.likelihood("G01").equals(here.likelihood("G01"))


def test_a_lost_object_is_reported_and_repaired(s3, url, scan):
    path = scan("card.png", 1)
    ichnos.cards.ingest(url, path)
    s3.rm_file(max(s3.find(f"{url}/scans"), key=s3.size))
    assert [refusal.file for refusal in ichnos.verify(url).damaged] == ["card.png"]
    assert ichnos.cards.ingest(url, path).repaired == 1
    assert ichnos.verify(url).damaged == []


def test_rival_writers_lose_nothing(url, scan):
    paths = [scan(f"{seed}.png", seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda path: ichnos.cards.ingest(url, path), paths))
    assert ichnos.verify(url).cards == 4


def test_a_laptop_merges_into_a_bucket_that_can_then_be_pruned(url, identify_job, tmp_path):
    ichnos.merge(url, identify_job.before)
    ichnos.cards.identify(url)
    ichnos.prune(url, keep_last=1)
    ichnos.cards.identify(url, tmp_path)
    assert tables(tmp_path) == identify_job.expected


def test_a_bucket_that_does_not_exist_is_a_clear_error(s3, scan, cli):
    status, output = cli("cards", "ingest", "s3://absent/archive", scan("card.png", 1))
    assert (status, "bucket does not exist" in output) == (1, True)
