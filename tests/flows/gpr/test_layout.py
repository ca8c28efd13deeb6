import pytest

from ichnos.flows.gpr.layout import Layout, lay_out
from ichnos.storage.errors import InputError


@pytest.mark.parametrize(
    ("layout", "odometers_m", "ends"),
    [
        (Layout(1, zigzag=True), [4, 3, None], [(0, 0, 4, 0), (3, 1, 0, 1), (0, 2, 3.5, 2)]),
        (Layout(-1, 2, along="y", start=(5, 1)), [None] * 2, [(5, 1, 5, 3), (4, 1, 4, 3)]),
        (Layout(1, 10, feet=True), [None] * 2, [(0, 0, 3.048, 0), (0, 0.3048, 3.048, 0.3048)]),
        (Layout(1, 2, crossed=True), [None] * 4, [(0, 0, 2, 0), (0, 1, 2, 1), (0, 0, 0, 1), (1, 0, 1, 1)]),
        (Layout(-1, cross_lines=1), [2, 2, 1.5], [(0, 0, 2, 0), (0, -1, 2, -1), (0, 0, 0, -1.5)]),
    ],
)
def test_ends_worked_by_hand(layout, odometers_m, ends):
    assert [(*start, *end) for start, end in layout.ends(odometers_m)] == ends


@pytest.mark.parametrize(("layout", "remedy"), [(Layout(1), "--length"), (Layout(1, 2, crossed=True), "--cross-lines")])
def test_what_cannot_be_known_is_asked_for(layout, remedy):
    with pytest.raises(InputError, match=remedy):
        layout.ends([None] * 3)


def test_a_gap_in_the_numbers_is_reported(tmp_path):
    for number in (9, 10, 12):
        (tmp_path / f"LINE{number}.DZT").touch()
    rows, (note,) = lay_out(tmp_path, Layout(0.5, 2))
    assert [row["y0_m"] for row in rows] == [0, 0.5, 1]
    assert "from LINE10.DZT to LINE12.DZT" in note
