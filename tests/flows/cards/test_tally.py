import numpy as np
import pandas as pd
import pytest

from ichnos.flows.cards.tally import tally

SHIP, KIORE, MOUSE = "Rattus rattus", "Rattus exulans", "Mus musculus"
TEXT = ["region", "site", "survey", "line", "tunnel", "known_species", "species", "reason"]
PLAIN = dict.fromkeys([*TEXT, "reviewed_status", "reviewed_species"], "") | {
    "island": "Motu Iti",
    "date": "2026-02-01",
    "ingest": "undated 1",
    "nights": 1.0,
    "confidence": 0.9,
    "disturbed": False,
    "reference": False,
    "review": False,
}


def card(species="", **fields):
    return PLAIN | {"species": species, "status": "identified" if species else "blank"} | fields


def table(*cards):
    return pd.DataFrame([{"card_id": f"c{n:03}", "file": f"{n}.png"} | card for n, card in enumerate(cards)])


def counts(result, species):
    rows = result.islands[result.islands["species"] == species]
    return list(rows[["cards", "tracked", "unresolved", "missing"]].itertuples(index=False, name=None))


def test_the_worked_case_from_cards():
    lines = {"A": "TTT.......", "B": "..........", "C": "TTTTdd...."}
    cards = [
        card(SHIP * (mark == "T"), line=line, tunnel=str(tunnel), disturbed=mark == "d")
        for line, marks in lines.items()
        for tunnel, mark in enumerate(marks)
    ]
    islands = tally(table(*cards), species=[MOUSE]).islands
    assert islands[["species", "index_pct", "index_se_pct"]].to_numpy().tolist() == [
        ["Rattus", 24.81, 13.09],
        [SHIP, 24.81, 13.09],
        [MOUSE, 0, 0],
    ]
    assert islands["upper_pct"].iloc[2] == pytest.approx(100 * (1 - 0.05 ** (1 / 29)), abs=0.005)


def test_halves_of_a_card_count_once_and_an_unread_half_is_no_zero():
    result = tally(
        table(
            *(card(SHIP, tunnel="1"), card(tunnel="01")),
            *(card(tunnel="2"), card(tunnel="2", status="unreadable")),
            *(card(SHIP, tunnel="3"), card(tunnel="3", status="unreadable")),
            card(tunnel="1", site="North"),
        )
    )
    assert counts(result, SHIP) == [(4, 2, 0, 1)]


def test_a_rat_of_unknown_species_counts_among_all_rats_and_an_unknown_animal_is_missing():
    result = tally(table(card("Rattus"), card(f"{MOUSE};{SHIP}"), card(status="unidentified"), card()), species=[KIORE])
    assert counts(result, "Rattus") == [(4, 2, 0, 1)]
    assert counts(result, SHIP) == [(4, 1, 1, 1)]
    assert counts(result, KIORE) == [(4, 0, 1, 1)]
    assert counts(result, MOUSE) == [(4, 1, 0, 1)]


def test_a_review_outranks_the_sheet_which_outranks_the_machine():
    cards = tally(
        table(
            card(MOUSE),
            card(MOUSE, known_species=SHIP),
            card(MOUSE, known_species="none"),
            card(MOUSE, known_species=SHIP, reviewed_status="blank"),
            card(status="unreadable", known_species="none"),
        )
    ).cards
    assert cards["final_species"].tolist() == [MOUSE, SHIP, "", "", ""]
    assert cards["final_status"].tolist() == ["identified", "identified", "blank", "blank", "unreadable"]
    assert cards["decided_by"].tolist() == ["machine", "sheet", "sheet", "review", "machine"]
    assert cards["species"].tolist() == [MOUSE] * 4 + [""]


def test_reference_cards_enter_no_tally():
    result = tally(table(card(SHIP, reference=True, review=True), card(), card(review=True)))
    assert counts(result, "Rattus") == [(2, 0, 0, 0)]
    assert result.alerts.empty
    assert result.queue.tolist() == [2]
    assert tally(table(card(SHIP, reference=True))).islands.empty


def test_surveys_are_grouped_from_each_islands_dates():
    result = tally(
        table(
            *(card(date=f"2026-02-{day:02}") for day in (7, 1, 8, 14, 15)),
            card(date="2026-02-07", island="Motu Nui"),
            card(date="2026-01-30", survey="Summer"),
            card(date=""),
            card(date="", ingest="undated 2"),
        )
    )
    rounds = ["2026-02-01", "2026-02-01", "2026-02-08", "2026-02-08", "2026-02-15", "2026-02-07"]
    assert result.cards["survey"].tolist() == [*rounds, "Summer", "undated 1", "undated 2"]
    assert result.surveys["survey"].tolist()[:3] == ["Summer", "2026-02-01", "2026-02-08"]


def test_an_island_has_one_spelling_unless_it_is_in_two_regions():
    cards = [card(), card(island="motu iti "), *(card(island="Rabbit", region=where) for where in ("Nelson", "Otago"))]
    assert tally(table(*cards)).surveys["island"].tolist() == ["Motu Iti", "Rabbit (Nelson)", "Rabbit (Otago)"]


def history(*species):
    return [card(name, date=f"{2010 + year}-02-01") for year, name in enumerate(species)]


def test_a_first_detection_heads_the_queue_however_sure():
    doubts = [card(status="unreadable", review=True), card(review=True), card(status="unidentified", review=True)]
    result = tally(table(*history("", MOUSE, MOUSE), *doubts, card(SHIP, confidence=0.8), card(SHIP, confidence=1.0)))
    assert result.alerts["message"].tolist() == [
        "First detection of ship rat on Motu Iti, after 3 surveys without",
        "First detection of mouse on Motu Iti, after 1 survey without",
    ]
    assert result.queue.tolist() == [7, 1, 5, 4, 3]


def test_a_rejected_alert_passes_to_the_next_card_and_a_confirmed_one_leaves_the_queue():
    assert tally(table(card(SHIP, confidence=1.0, reviewed_status="blank"), card(SHIP))).queue.tolist() == [1]
    result = tally(table(card(SHIP), card(SHIP, reviewed_status="identified", reviewed_species=SHIP)))
    assert result.alerts[["confirmed", "open"]].to_numpy().tolist() == [[True, True]]
    assert not len(result.queue)


@pytest.mark.parametrize(
    ("species", "alerts"),
    [
        ((SHIP, "Rattus"), [(SHIP, "2010")]),
        (("Rattus", SHIP), [(SHIP, "2011"), ("Rattus", "2010")]),
        ((SHIP, "", "", "", SHIP), [(SHIP, "2010")]),
        ((SHIP, "", "", "", "", SHIP), [(SHIP, "2015"), (SHIP, "2010")]),
        (("Scincidae",), []),
    ],
)
def test_what_is_news(species, alerts):
    found = tally(table(*history(*species))).alerts
    assert list(zip(found["species"], found["date"].str[:4], strict=True)) == alerts


def test_an_old_alert_closes_once_confirmed_or_established():
    assert tally(table(*history(*[SHIP] * 4))).alerts["open"].tolist() == [True]
    established = tally(table(*history(*[SHIP] * 5)))
    assert established.alerts["open"].tolist() == [False]
    assert not len(established.queue)
    assert tally(table(card(known_species=SHIP, date="2020-01-01"), card())).alerts["open"].tolist() == [False]


def test_a_rat_that_the_sheet_overlooks_is_queued():
    result = tally(table(card(SHIP, known_species=KIORE, review=True), card(SHIP, known_species="none")))
    assert result.queue.tolist() == [1]


def test_the_order_of_cards_changes_nothing():
    random = np.random.default_rng(0)
    cards = table(
        *(
            card(
                str(random.choice(["", MOUSE, SHIP, "Rattus"])),
                island=str(random.choice(["A", "a", "B"])),
                date=f"2026-02-{random.integers(1, 28):02}",
                line=str(random.integers(3)),
                tunnel=str(random.integers(5)),
                review=bool(random.integers(2)),
            )
            for _ in range(150)
        )
    )
    one, other = tally(cards), tally(cards.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(one.islands, other.islands)
    pd.testing.assert_frame_equal(one.alerts, other.alerts)
    assert one.cards["card_id"].iloc[one.queue].tolist() == other.cards["card_id"].iloc[other.queue].tolist()


def test_a_run_that_leaves_out_earlier_surveys_does_not_claim_an_islands_first_rat():
    result = tally(table(card(SHIP)), since="2026-01-01")
    assert result.alerts["message"].tolist() == ["First detection of ship rat on Motu Iti since 2026-01-01"]
