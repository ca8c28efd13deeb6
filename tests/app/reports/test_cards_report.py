import base64
import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from ichnos.flows.cards.catalogue import Selection
from ichnos.flows.cards.tally import tally
from ichnos.kernels.cards.records import Print
from ichnos.reports.card_figures import card_figure
from ichnos.reports.cards import SHOWN, write_cards_report

SHIP, MOUSE = "Rattus rattus", "Mus musculus"
EMPTY = ["region", "site", "survey", "line", "tunnel", "known_species", "reviewed_status", "reviewed_species"]


def paw(species, x_mm, y_mm, confidence=0.9):
    return Print(species, "left fore", x_mm, y_mm, 0, 8, confidence, (x_mm - 3, y_mm - 3, x_mm + 3, y_mm + 3))


def report(tmp_path, count, **columns):
    """The page for made-up verdicts, and the cards whose pixels were asked for."""
    plain = {"island": "Motu Iti", "date": "2026-02-01", "ingest": "undated", "page": 1, "nights": 1.0}
    plain |= {"status": "identified", "species": SHIP, "confidence": 0.7, "reason": "few prints"}
    plain |= dict.fromkeys(EMPTY, "") | dict.fromkeys(["disturbed", "reference", "review"], False)
    ids = [f"c{n:05}" for n in range(count)]
    read = []
    found = SimpleNamespace(
        tally=tally(pd.DataFrame({"card_id": ids, "file": ids} | plain | columns)),
        library=SimpleNamespace(name="<b>mine</b>", id="abc123", species=(SHIP,)),
        method="default",
        run=1,
        selection=Selection(),
        picture=lambda card: read.append(card) or (np.full((60, 30), 230, np.uint8), (100, 100)),
        prints_of=lambda cards: {card: [paw(SHIP, 4, 4)] for card in cards},
    )
    write_cards_report(found, tmp_path / "report.html")
    return (tmp_path / "report.html").read_text(encoding="utf-8"), read


def test_an_incursion_heads_the_page_and_the_trend_is_drawn(tmp_path):
    page, read = report(
        tmp_path, 2, date=["2025-02-01", "2026-02-01"], status=["blank", "identified"], species=["", SHIP]
    )
    assert page.index("First detection of ship rat on Motu Iti, after 1 survey without") < page.index('class="tiles"')
    assert "<title>2025-02-01: 0.00%</title>" in page
    assert "<title>2026-02-01: 100.00%</title>" in page
    assert read == ["c00001"]
    assert "&lt;b&gt;mine&lt;/b&gt; (abc123)" in page
    assert "http" not in page.replace("http-equiv", "")


def test_no_alert_is_not_an_all_clear_while_cards_are_unread(tmp_path):
    page, _ = report(tmp_path, 2, status=["blank", "unreadable"], species="")
    assert "1 card is unidentified or unreadable, and could hold one" in page


def test_reference_cards_alone_give_a_page_with_examples(tmp_path):
    page, read = report(tmp_path, 2, reference=True)
    assert "2 reference cards are for training" in page
    assert read == ["c00000"]


def test_the_page_and_its_pictures_do_not_grow_with_the_archive(tmp_path):
    sizes = []
    for count in (2_000, 20_000):
        page, read = report(tmp_path, count, island=[f"Island {n // 20}" for n in range(count)], review=True)
        sizes.append(len(page))
        assert len(read) == SHOWN.pictures
        assert page.count(">In doubt<") == SHOWN.pictures_of_doubts
    assert sizes[1] < 1.02 * sizes[0]


def test_a_close_up_lines_up_with_unequal_resolutions_and_shows_the_one_rat():
    grey = np.full((2400, 800), 230, np.uint8)
    grey[1592:1608, 496:504] = 0  # 63.5 mm across at 200 dpi, and 101.6 mm down at 400.
    figure = card_figure(grey, (200, 400), [*[paw(MOUSE, 1, 1)] * 9, paw(SHIP, 63.5, 101.6, 0.5)], 500)
    assert figure.whole[1:] == (0, 0, 101.6, 152.4)
    picture, ring = figure.close_ups[1]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(picture.uri.partition(",")[2]))))
    down, across = (np.argwhere(pixels < 100).mean(axis=0) + 0.5) / pixels.shape
    ink_mm = picture.left + across * picture.width, picture.top + down * picture.height
    assert ink_mm == pytest.approx((ring.x, ring.y), abs=0.4)
    assert (ring.print.species, ring.x, ring.y) == (SHIP, 63.5, 101.6)
