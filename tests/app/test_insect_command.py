import pandas as pd
import pytest
from PIL import Image

from ichnos import cards
from ichnos.flows.cards import insects as flow
from ichnos.simulate.insects import simulate_insect_card


@pytest.fixture
def walked(archive, scan, tmp_path):
    card = simulate_insect_card(1)
    card.save(tmp_path / "scans" / "wētā.png")
    scan("scans/blank.png", 1)
    cards.ingest(archive, tmp_path / "scans")
    return card


def test_segments_crops_and_the_report_are_written(cli, archive, walked, tmp_path):
    assert cli("cards", "insects", archive, "--out", tmp_path / "out").status == 0
    segments, counts = (pd.read_csv(tmp_path / "out" / name) for name in ("segments.csv", "insect-cards.csv"))
    assert segments[flow.BOX].to_numpy() == pytest.approx(walked.boxes_mm[::-1], abs=0.3)
    assert dict(counts[["file", "segments"]].to_numpy()) == {"blank.png": 0, "wētā.png": len(walked.boxes_mm)}
    for row in segments.itertuples():
        with Image.open(tmp_path / "out" / row.crop) as crop:
            assert crop.height == pytest.approx((row.y1_mm - row.y0_mm + 1) * 600 / 25.4, abs=1.5)
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert f"{len(segments)} segments · vigilance" in report
    assert report.count("<rect x=") == len(segments)


def test_a_second_run_reads_no_pixels(archive, walked, monkeypatch):
    first = cards.insects(archive, method="paper")
    monkeypatch.setattr(flow, "read_scan", None)
    pd.testing.assert_frame_equal(cards.insects(archive, method="paper").segments, first.segments)


def test_a_card_that_cannot_be_read_is_listed_and_never_a_zero(cli, archive, scan, tmp_path):
    cards.ingest(archive, scan("coarse.png", 1, dpi=120))
    ran = cli("cards", "insects", archive, "--out", tmp_path / "out")
    assert ran.status == 3
    assert "coarse.png: at 120 dpi" in ran.output
    assert pd.read_csv(tmp_path / "out" / "insect-cards.csv")["segments"].isna().all()
