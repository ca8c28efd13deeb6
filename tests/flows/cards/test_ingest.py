import shutil

import numpy as np
import pytest
import xarray as xr
from PIL import Image

import ichnos
from ichnos import cards
from ichnos.storage.archive import Archive

HEADINGS = "file,island,line,tunnel,date"


def listed(archive, *columns):
    return cards.list_cards(archive)[list(columns)].to_numpy().tolist()


def test_plain_xarray_opens_scans_of_unequal_sizes(archive, scan):
    paths = [scan("in/a.png", 1), scan("in/b.png", 4)]
    cards.ingest(archive, paths[0].parent)
    for path, card in zip(paths, cards.list_cards(archive).itertuples(), strict=True):
        grey = xr.open_zarr(archive / "scans" / card.batch, consolidated=False)["grey"]
        assert grey.dims == ("card", "y", "x")
        np.testing.assert_array_equal(grey[card.slot, : card.height, : card.width], Image.open(path))
        np.testing.assert_array_equal(cards.open_scan(archive, card.file), Image.open(path))


def test_a_second_ingest_adds_nothing(archive, scan, sheet):
    folder = scan("in/a.png", 1).parent
    (folder / "broken.jpg").write_text("no picture")
    rows = sheet(HEADINGS, "a.png,Iti,A,1,2026-01-05", "broken.jpg,Iti,A,2,2026-01-05", "lost.png,Iti,A,3,2026-01-05")
    first = cards.ingest(archive, folder, sheet=rows)
    entries = Archive(archive).snapshot().number
    second = cards.ingest(archive, folder, sheet=rows)
    assert (first.added, second.added, second.unchanged) == (1, 0, 1)
    assert [refusal.file for refusal in second.refused] == ["broken.jpg", "lost.png"]
    assert Archive(archive).snapshot().number == entries


def test_one_name_in_two_folders_is_two_cards(archive, scan, tmp_path):
    scan("in/IslandA/scan001.png", 1), scan("in/IslandB/scan001.png", 2)
    cards.ingest(archive, tmp_path / "in")
    assert listed(archive, "file") == [["IslandA/scan001.png"], ["IslandB/scan001.png"]]


def test_one_scan_under_two_names_counts_once_and_says_so(archive, scan):
    folder = scan("in/a.png", 1).parent
    scan("in/b.bmp", 1)
    for _ in range(2):
        done = cards.ingest(archive, folder)
        assert listed(archive, "file") == [["a.png"]]
        assert any("b.bmp (as a.png" in note for note in done.notes)
    assert len(list((archive / "scans").iterdir())) == 1


def test_a_tunnel_given_another_tunnels_scan_is_missing(archive, scan, sheet):
    folder = scan("in/a.png", 1).parent
    scan("in/b.png", 1)
    rows = sheet(HEADINGS, "a.png,Iti,A,1,2026-01-05", "b.png,Iti,A,2,2026-01-05")
    for _ in range(2):
        (refusal,) = cards.ingest(archive, folder, sheet=rows).refused
        assert refusal.file == "b.png" and "same scan as a.png" in refusal.cause
        assert listed(archive, "tunnel", "height") == [["1", 641], ["2", 0]]


def test_next_seasons_names_replace_nothing(archive, scan, sheet):
    for seed, day in ((10, "2026-01-05"), (20, "2026-04-05")):
        folder = scan("in/1.png", seed).parent
        scan("in/2.png", seed + 1)
        scan("in/3.png", 99)  # left in the scanner's folder from last time
        done = cards.ingest(archive, folder, sheet=sheet(HEADINGS, *(f"{n}.png,Iti,A,{n},{day}" for n in (1, 2, 3))))
    assert [refusal.file for refusal in done.refused] == ["3.png"]
    assert listed(archive, "date") == [["2026-01-05"]] * 3 + [["2026-04-05"]] * 3
    assert cards.identify(archive).tally.surveys["survey"].tolist() == ["2026-01-05", "2026-04-05"]


def test_each_undated_ingest_is_its_own_survey(archive, scan):
    for seed in (1, 2):
        cards.ingest(archive, scan("in/scan001.png", seed).parent)
    assert cards.identify(archive).cards["survey"].nunique() == 2


def test_a_corrected_sheet_counts_and_keeps_reviews(archive, scan, sheet):
    folder = scan("in/a.png", 1).parent
    cards.ingest(archive, folder, sheet=sheet(HEADINGS, "a.png,Iti,A,1,2025-01-05", "lost.png,Iti,A,2,2025-01-05"))
    cards.review(archive, "a.png", "kiore")
    done = cards.ingest(
        archive, folder, sheet=sheet(HEADINGS, "a.png,Nui,A,1,2026-01-05", "lost.png,Nui,A,2,2026-01-05")
    )
    assert done.corrected == 1 and any("island, date" in note for note in done.notes)
    expected = [["Nui", "2026-01-05", "Rattus exulans"], ["Nui", "2026-01-05", ""]]
    assert listed(archive, "island", "date", "reviewed_species") == expected


def test_what_a_later_ingest_leaves_unsaid_stays(archive, scan, sheet):
    folder = scan("in/a.png", 1, dpi=None).parent
    cards.ingest(archive, folder, sheet=sheet("file,island,weather", "a.png,Iti,wet"), dpi=600, survey="spring")
    cards.ingest(archive, folder)
    cards.ingest(archive, folder, sheet=sheet("file,species", "a.png,mouse"))
    assert listed(archive, "island", "survey", "dpi_x", "known_species") == [["Iti", "spring", 600, "Mus musculus"]]
    assert "wet" in listed(archive, "extra")[0][0]


def test_only_replace_moves_cards_between_named_surveys(archive, scan):
    folder = scan("in/a.png", 1).parent
    cards.ingest(archive, folder, survey="spring")
    assert "--replace" in cards.ingest(archive, folder, survey="autumn").notes[0]
    assert listed(archive, "survey") == [["spring"]]
    cards.ingest(archive, folder, survey="autumn", replace=True)
    assert listed(archive, "survey") == [["autumn"]]


def test_a_rescan_keeps_its_card_and_review(archive, scan, sheet, tmp_path):
    original = scan("in/a.png", 1)
    cards.ingest(archive, original, sheet=sheet(HEADINGS, "a.png,Iti,A,1,2026-01-05"))
    cards.review(archive, "a.png", "stoat")
    ((card_id,),) = listed(archive, "card_id")
    assert cards.ingest(archive, scan("again/a.png", 2), replace=True).replaced == 1
    assert "rescan has replaced it" in cards.ingest(archive, original).notes[0]
    assert listed(archive, "card_id", "island", "height", "reviewed_species") == [
        [card_id, "Iti", 642, "Mustela erminea"]
    ]


def test_a_rescan_that_could_replace_two_cards_is_refused(archive, scan):
    for seed, name in ((1, "spring"), (2, "autumn")):
        cards.ingest(archive, scan("in/a.png", seed), survey=name)
    (refusal,) = cards.ingest(archive, scan("in/a.png", 3), replace=True).refused
    assert "several cards" in refusal.cause
    cards.ingest(archive, scan("in/a.png", 3), replace=True, survey="autumn")
    assert listed(archive, "survey", "height") == [["spring", 641], ["autumn", 643]]


@pytest.mark.parametrize("tagged", [None, 72, 96])
def test_a_scan_of_unknown_scale_waits_for_its_dpi(archive, scan, tagged):
    path = scan("in/a.png", 1, dpi=tagged)
    assert "--dpi" in cards.ingest(archive, path).refused[0].cause
    assert cards.identify(archive).cards["status"].tolist() == ["unreadable"]
    assert cards.ingest(archive, path, dpi=300).added == 1
    assert listed(archive, "dpi_x", "problem") == [[300, ""]]


def test_the_sheets_dpi_outranks_the_option_which_outranks_the_file(archive, scan, sheet):
    folder = scan("in/a.png", 1).parent
    scan("in/b.png", 2)
    done = cards.ingest(archive, folder, sheet=sheet("file,dpi", "a.png,600", "b.png,"), dpi=200)
    assert listed(archive, "dpi_x") == [[600], [200]]
    assert any("not the 300 dpi" in note for note in done.notes)


def test_a_mended_file_takes_its_own_place(archive, scan):
    folder = scan("in/a.png", 1).parent
    (folder / "b.png").write_bytes(b"")
    cards.ingest(archive, folder)
    scan("in/b.png", 2)
    cards.ingest(archive, folder)
    assert listed(archive, "file", "problem") == [["a.png", ""], ["b.png", ""]]
    assert cards.list_cards(archive)["ingest"].nunique() == 1


def test_next_seasons_scan_does_not_fill_last_seasons_gap(archive, scan, sheet):
    cards.ingest(archive, scan("in/a.png", 1), sheet=sheet("file,date", "a.png,2026-01-05", "b.png,2026-01-05"))
    cards.ingest(archive, scan("later/b.png", 2), sheet=sheet("file,date", "b.png,2026-04-05"))
    assert listed(archive, "file", "date", "height")[1:] == [["b.png", "2026-01-05", 0], ["b.png", "2026-04-05", 642]]


def test_a_sheet_kept_over_seasons_invents_no_missing_cards(archive, scan, sheet):
    cards.ingest(archive, scan("in/a.png", 1), sheet=sheet("file,date", "a.png,2026-01-05"))
    rows = sheet("file,date", "a.png,2026-01-05", "b.png,2026-04-05")
    assert cards.ingest(archive, scan("later/b.png", 2), sheet=rows).refused == []
    assert len(cards.list_cards(archive)) == 2


def test_rows_without_scans_and_scans_without_rows_are_listed_and_no_zeros(archive, scan, sheet):
    folder = scan("in/a.png", 1).parent
    scan("in/stray.png", 2)
    rows = sheet(HEADINGS, "a.png,Iti,A,1,2026-01-05", "lost.png,Iti,A,2,2026-01-05", ",Iti,A,3,2026-01-05")
    done = cards.ingest(archive, folder, sheet=rows)
    assert len(done.refused) == 2 and any("stray.png" in note for note in done.notes)
    rats = cards.identify(archive).islands.query("island == 'Iti' and species == 'Rattus'")
    assert rats[["available", "missing"]].to_numpy().tolist() == [[1, 2]]


def test_a_card_a_page(archive, scan, sheet, tmp_path):
    first, *rest = (Image.open(scan(f"{seed}.png", seed)).copy() for seed in (1, 2, 3))
    first.save(tmp_path / "pages.tif", save_all=True, append_images=rest, dpi=(300, 300))
    rows = sheet("file,page,tunnel", *(f"pages.tif,{page},{page + 4}" for page in (1, 2, 3)))
    cards.ingest(archive, tmp_path / "pages.tif", sheet=rows)
    assert cards.ingest(archive, tmp_path / "pages.tif", sheet=rows).unchanged == 3
    assert listed(archive, "page", "tunnel", "height") == [[1, "5", 641], [2, "6", 642], [3, "7", 643]]


@pytest.mark.parametrize("harm", ["flip", "delete", "empty the batch"])
def test_damage_is_reported_never_blank_and_repaired_by_ingesting_again(archive, scan, harm):
    path = scan("in/a.png", 1)
    cards.ingest(archive, path)
    (chunk,) = archive.glob("scans/*/grey/c*")
    if harm == "flip":
        data = bytearray(chunk.read_bytes())
        data[len(data) // 2] ^= 1
        chunk.write_bytes(data)
    else:
        chunk.unlink() if harm == "delete" else shutil.rmtree(chunk.parent.parent)
    shutil.rmtree(archive / "stages")
    assert [damage.file for damage in ichnos.verify(archive).damaged] == ["a.png"]
    found = cards.identify(archive)
    assert found.cards["status"].tolist() == ["unreadable"] and "damaged" in found.refused[0].cause

    assert cards.ingest(archive, path).repaired == 1
    assert ichnos.verify(archive).damaged == []
    assert cards.identify(archive).refused == []


def test_a_bad_sheet_stops_an_ingest_before_an_archive_is_made(archive, scan, sheet):
    with pytest.raises(ichnos.IchnosError, match="03/04/2024"):
        cards.ingest(archive, scan("a.png", 1), sheet=sheet("file,date", "a.png,03/04/2024"))
    assert not archive.exists()
