import io

import pytest

from ichnos.storage.errors import InputError
from ichnos.workbench.transfers import LIMITS, Transfers


@pytest.fixture
def transfers():
    yield (made := Transfers())
    made.close()


def test_names_arrive_intact_and_are_cleared_away(transfers):
    name, upload = "scans/Line A+B (2024) [old]/Ōkārito_wētā.png", transfers.begin_upload(1, 3, 3)
    transfers.receive(upload, name, 3, io.BytesIO(b"ink"))
    with transfers.uploaded(upload) as folder:
        assert (folder / name).read_bytes() == b"ink"
        assert transfers.without_folders(f"{folder / 'sheet' / 'cards.csv'}, row 2") == "cards.csv, row 2"
    assert not folder.exists()


@pytest.mark.parametrize("name", ["../out", "scans/../../out", "{absolute}", "", "scans/", "a\0b", "x" * 5000])
def test_no_name_leads_out_of_its_upload(transfers, tmp_path, name):
    upload = transfers.begin_upload(1, 1, 1)
    with pytest.raises(InputError):
        transfers.receive(upload, name.format(absolute=tmp_path / "out"), 1, io.BytesIO(b"x"))
    with transfers.uploaded(upload) as folder:
        assert not [*folder.parent.rglob("out"), *tmp_path.iterdir()]


def test_too_much_is_refused_before_anything_is_sent(transfers):
    for announced in ((LIMITS.files + 1, 1, 1), (1, LIMITS.upload_bytes + 1, 1), (1, 1, LIMITS.file_bytes + 1)):
        with pytest.raises(InputError, match="up to 20,000 files"):
            transfers.begin_upload(*announced)
    with pytest.raises(InputError, match="more than this upload announced"):
        transfers.receive(transfers.begin_upload(1, 2, 2), "scans/a.png", 3, io.BytesIO(b"ink"))
