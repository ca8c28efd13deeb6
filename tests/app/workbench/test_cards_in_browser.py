import re

import pandas as pd
import pytest

import ichnos
from ichnos.simulate.cards import CLEAN, simulate_card

expect = pytest.importorskip("playwright.sync_api").expect


def reviews(archive):
    cards = ichnos.cards.list_cards(archive).set_index("file")
    return cards[cards["reviewed_status"] != ""]


def decide(page, *keys):
    """Press keys, wait for the next card, and return the name of the one that was decided."""
    name = page.locator("#card-name").inner_text()
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#card-name")).not_to_have_text(name)
    return name


def test_add_run_review_correct_rerun_and_export_by_keyboard(serve, open_page, archive, survey):
    page = open_page(serve(archive).addresses[0])
    expect(page).not_to_have_url(re.compile("token"))
    page.fill("#reviewer", "Mere Tāne")
    page.get_by_text("Add scans").click()
    page.set_input_files("input[name=scans-folder]", survey.scans)
    page.set_input_files("input[name=sheet]", survey.sheet)
    page.get_by_role("button", name="Add the scans").click()
    expect(page.locator("#outcome")).to_contain_text("Added 12 cards.")

    page.get_by_text("Next: identify them").click()
    page.get_by_role("button", name="Identify 12 cards").click()
    page.get_by_text("See the islands").click()
    expect(page.locator(".alerts")).to_contain_text("First detection of rat on Motu Iti")

    page.locator(".tiles").get_by_text("worth a look").click()
    expect(page.locator("#says")).to_contain_text("First detection of rat on Motu Iti")
    expect(page.locator("#comparison figure").nth(1)).to_contain_text("Rat")
    assert page.locator("#overlay .ring").count() > 1
    page.keyboard.press("t")
    expect(page.locator("#template")).to_have_attribute("aria-pressed", "true")
    slip = decide(page, "b")
    decide(page, "z")
    assert reviews(archive).empty
    corrected = decide(page, "Shift+Digit2", "Shift+Digit6", "Enter")
    # The slip made another rat the island's first, so that card or the next alert may follow.
    shown = {"Mouse": "Mus musculus", "Rat": "Rattus"}[page.locator("#says h2").inner_text()]
    confirmed = decide(page, "Enter")
    decided = {corrected: "Mustela erminea;Rattus rattus", confirmed: shown}
    assert (slip, reviews(archive)["reviewed_species"].to_dict()) == (corrected, decided)

    page.locator("#tabs").get_by_text("Run").click()
    page.get_by_role("button", name="Promote").click()
    expect(page.locator("#outcome")).to_contain_text("Learnt from 1 promoted print. Identified 12 cards")
    expect(page.locator("#libraries label")).to_have_count(2)
    page.locator("#libraries input").last.check()
    page.get_by_role("button", name="Identify 12 cards").click()
    expect(page.locator("#outcome")).to_contain_text("with the library “starter”")

    page.locator("#tabs").get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_text("Excel workbook").click()
    cards = pd.read_excel(download.value.path(), "Cards", index_col="file", engine="openpyxl").query(
        "decided_by == 'review'"
    )
    assert (cards["final_species"].to_dict(), set(cards["reviewed_by"])) == (decided, {"Mere Tāne"})


def test_a_tablet_gives_the_token_finds_a_card_and_corrects_a_print_by_touch(serve, open_page, identified, survey):
    server, file = serve(identified, host="127.0.0.1"), survey.cards.query("species == 'Mus musculus'")["file"].iloc[-1]
    page = open_page(server.url, viewport={"width": 820, "height": 1100}, has_touch=True, is_mobile=True)
    page.get_by_label("Token").fill(server.guard.token)
    page.get_by_role("button").tap()
    page.get_by_text("See the islands").tap()
    page.locator("#tabs").get_by_text("Find").tap()
    page.get_by_label("Search").tap()
    page.keyboard.insert_text(file)
    expect(page.locator(".listing tbody tr")).to_have_count(1)
    page.locator(".listing tbody tr").tap()

    page.locator("#overlay .ring").nth(1).tap(force=True)
    expect(page.locator("#print-number")).to_contain_text("Print 2 of")
    page.select_option("#print-species", "Rattus exulans")
    page.get_by_text("Correct print").tap()
    expect(page.locator("#says h2")).to_have_text("Mouse and kiore")

    small, touch = page.locator("#picture img").bounding_box(), page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 40), ("touchMove", 120), ("touchEnd", None)):
        fingers = [{"x": 400 + side * apart, "y": 250} for side in (-1, 1)] if apart else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert page.locator("#picture img").bounding_box()["width"] == pytest.approx(3 * small["width"], rel=0.05)

    ichnos.cards.review(identified, file, "ferret", by="<b>An expert</b>")
    expect(page.locator("#says")).to_contain_text("<b>An expert</b>")
    page.get_by_role("button", name="Blank").tap()
    expect(page.get_by_role("heading", name="That was the last card")).to_be_visible()
    assert reviews(identified)["reviewed_status"].to_dict() == {file: "blank"}


def test_a_form_is_not_offered_before_its_scripts_have_come(serve, open_page, archive):
    server, held = serve(archive), []
    page = open_page(server.url)
    page.route("**/pages.js", lambda route: held.append(route))
    page.goto(f"{server.url}/cards/add", wait_until="commit")
    button = page.locator("#add button.primary")
    expect(button).to_be_attached()
    expect(button).to_be_hidden()
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    button.click()
    expect(page.locator("#outcome")).to_contain_text("Choose the scans first.")


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (820, 790), (768, 1024), (1366, 768)])
def test_the_review_tools_are_whole_in_any_usual_window(serve, open_page, identified, width, height):
    page = open_page(f"{serve(identified).url}/cards/review", viewport={"width": width, "height": height})
    expect(page.locator("#faint-area")).to_be_visible()
    cut_off = page.locator("#tools").evaluate("e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]")
    assert cut_off == [0, 0]


def test_a_faint_area_is_read_again_with_its_new_tolerance(serve, open_page, archive, tmp_path):
    card = simulate_card(["Rattus rattus"], seed=3, style=CLEAN)
    card.pixels[:] = 255 - (255 - card.pixels) // 16
    card.save(tmp_path / "faint.png")
    ichnos.cards.ingest(archive, tmp_path / "faint.png", workers=1)
    (card_id,) = ichnos.cards.identify(archive, workers=1).cards["card_id"]

    page = open_page(f"{serve(archive).url}/cards/review?card={card_id}")
    expect(page.locator("#hint")).to_contain_text("No print was matched")
    page.keyboard.press("a")
    page.locator("#sensitivity").fill("2")
    stage = page.locator("#stage").bounding_box()
    page.drag_and_drop(
        "#stage",
        "#stage",
        source_position={"x": 3, "y": 3},
        target_position={"x": stage["width"] - 3, "y": stage["height"] - 3},
    )
    expect(page.locator("#toast")).to_contain_text("Read again: Rat")
    expect(page.locator("#overlay .ink").first).to_be_attached()
    assert ichnos.cards.identify(archive, workers=1).cards["species"].tolist() == ["Rattus"]
    page.keyboard.press("r")
    expect(page.locator("#overlay .ring")).to_have_count(0)
