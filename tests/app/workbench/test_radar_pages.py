import math

import pandas as pd
import pytest

from ichnos import gpr
from ichnos.simulate.beach import Beach, grid_layout, write_survey

expect = pytest.importorskip("playwright.sync_api").expect

LAYOUT = grid_layout(1.6, 1.6, 0.4)


@pytest.fixture(scope="module")
def beach(tmp_path_factory):
    """The folder of one easy grid, and where its nest lies."""
    folder = tmp_path_factory.mktemp("beach")
    grids = write_survey(folder, 1, 3, Beach(decoy_strength=0.5, nest_strength=1.4, noise=0.03), layout=LAYOUT)
    return folder, grids["G01"].digs[0][:2]


def first_spot(page):
    return page.locator("#spots tbody tr").first


def place_of(row):
    return [float(row.locator("button").get_attribute(f"data-{axis}-m")) for axis in "xy"]


def click_ground(page, x_m, y_m):
    """Found from the drawn lines, which span 1.6 m each way, and not from the page's own scale."""
    box = page.locator("#map .lines").bounding_box()
    page.mouse.click(box["x"] + box["width"] * x_m / 1.6, box["y"] + box["height"] * (1 - y_m / 1.6))


def test_add_locate_dig_and_undo(serve, open_page, archive, beach):
    folder, nest = beach
    page = open_page(serve(archive).url + "/radar/")
    page.get_by_role("main").get_by_role("link", name="Add lines").click()
    page.set_input_files("#sheets input[name=files-folder]", folder)
    page.set_input_files("#sheets input[name=lines]", folder / "lines.csv")
    page.get_by_text("from sheets").click()
    page.fill("#sheets [name=site]", "<i>North</i>")
    page.get_by_role("button", name="Add from the sheets").click()
    expect(page.locator("#outcome")).to_contain_text("10 lines in 1 grid: 10 added")
    page.get_by_role("link", name="See the map").click()

    expect(page.locator("h1")).to_contain_text("G01 (<i>North</i>)")
    spot = place_of(first_spot(page))
    assert math.dist(spot, nest) < 0.2
    assert spot == pytest.approx(gpr.locate(archive).nests.loc[0, ["x_m", "y_m"]].tolist(), abs=1e-3)

    page.fill("#reviewer", "Ana")
    before = first_spot(page).text_content()
    page.locator("#map .spot").last.click()
    page.get_by_role("button", name="Nest", exact=True).click()
    expect(page.locator("#map .dig.nest")).to_have_count(1)
    assert math.dist(place_of(first_spot(page)), spot) > 0.3
    (hole,) = gpr.digs(archive).itertuples()
    assert (hole.found, hole.by) == ("nest", "Ana")
    assert math.dist((hole.x_m, hole.y_m), spot) < 0.01

    page.locator("#holes").get_by_role("button", name="Undo").click()
    expect(page.locator("#map .dig")).to_have_count(0)
    expect(first_spot(page)).to_have_text(before)

    page.select_option("#view [name=units]", "ft")
    expect(first_spot(page)).to_contain_text(" ft ")
    click_ground(page, 1.5, 0.05)
    page.get_by_role("button", name="Empty").click()
    expect(page.locator("#map .dig.empty")).to_have_count(1)
    assert math.dist(gpr.digs(archive).query("found == 'empty'")[["x_m", "y_m"]].iloc[0], (1.5, 0.05)) < 0.02

    page.get_by_role("link", name="Results").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Spots as a table").click()
    assert pd.read_csv(download.value.path())["x_m"].tolist() == gpr.locate(archive).nests["x_m"].tolist()


def test_a_press_counts_though_the_page_catches_up_before_it_ends(serve, open_page, archive, beach):
    gpr.ingest(archive, beach[0] / "lines.csv")
    gpr.dig(archive, "G01", 0.2, 0.2, "empty")
    page = open_page(serve(archive).url + "/radar/")
    page.locator(".thumbnail .plan").click()
    expect(page.locator("#bscan image")).to_be_attached()

    page.locator("#holes").get_by_role("button", name="Undo").hover()
    page.mouse.down()
    with page.expect_request("**/lines/*"):  # A line is asked for once the map has been drawn.
        page.evaluate("document.dispatchEvent(new Event('archive-changed'))")
    page.mouse.up()
    expect(page.locator("#map .dig")).to_have_count(0)


def test_lines_as_they_are_collected_and_the_views_of_them_on_a_tablet(serve, open_page, archive, beach):
    files = sorted((beach[0] / "G01").iterdir())
    page = open_page(serve(archive).url + "/radar/add", viewport={"width": 768, "height": 1024}, has_touch=True)
    page.set_input_files("#folder input[name=files]", files[:5])
    page.fill("#folder [name=spacing]", "0.4")
    page.check("#folder [name=zigzag]")
    page.get_by_role("button", name="Add the grid").tap()
    expect(page.locator("#outcome")).to_contain_text("Name the grid")
    page.fill("#folder [name=grid]", "Pit 7")
    page.get_by_role("button", name="Add the grid").tap()
    expect(page.locator("#outcome")).to_contain_text("5 added")
    page.get_by_role("link", name="Grids").tap()
    page.locator(".thumbnail .plan").tap()

    expect(page.locator("#line option")).to_have_count(5)
    page.set_input_files("#add-line input[name=files]", files[5])
    for name, value in zip(("x0", "y0", "x1", "y1"), (*LAYOUT[5][0], *LAYOUT[5][1]), strict=True):
        page.fill(f"#add-line [name={name}]", str(value))
    page.get_by_role("button", name="Add the line").tap()
    expect(page.locator("#line option")).to_have_count(6)
    ends = gpr.lines(archive).sort_values("file")[["x0_m", "y0_m", "x1_m", "y1_m"]]
    assert ends.to_numpy().ravel() == pytest.approx([v for k in (5, 0, 1, 2, 3, 4) for end in LAYOUT[k] for v in end])

    for picture, change in (
        ("#map image", lambda: page.fill("#layer", "2")),
        ("#map image", lambda: page.select_option("#view [name=method]", "rules")),
        ("#bscan image", lambda: page.uncheck("#worms")),
        ("#bscan image", lambda: page.get_by_role("button", name="Next line").tap()),
    ):
        before = page.locator(picture).get_attribute("href")
        change()
        expect(page.locator(picture)).not_to_have_attribute("href", before)
    page.get_by_role("button", name="Withdraw").tap()
    expect(page.locator("#findings")).to_contain_text("Searched 5 lines")
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
