import os

import numpy as np
import pytest

from ichnos.storage.errors import InputError
from ichnos.storage.radar import LIMITS, find_radar_files, line_samples, read_radar

FORMATS = [
    ("a.DZT", "u1"),
    ("a.Dzt", "<u2"),
    ("a.dzt", "<i4"),
    ("a.DT1", "<i2"),
    ("a.dt1", "<f4"),
    ("a.rd3", "<i2"),
    ("a.rd7", "<i4"),
    ("a.iprb", "<i2"),
    ("a.iprb", "<i4"),
    ("a.dt", "<i2"),
    ("a.sgy", "<f4"),
    ("a.sgy", ">i2"),
]


@pytest.mark.parametrize(("name", "dtype"), FORMATS)
def test_every_format_gives_its_samples_as_stored(tmp_path, write, ramp, name, dtype):
    folder = tmp_path / "Line A+B (2024) [old]"
    folder.mkdir()
    radar = read_radar(write.any(folder / name, ramp(dtype)))
    np.testing.assert_array_equal(radar.line_channel().stored, ramp(dtype))
    known = not name.endswith(".sgy")
    assert radar.info() | {"format": ""} == {
        "format": "",
        "samples": 100,
        "traces": 6,
        "channels": 1,
        "window_ns": 25,
        "spacing_m": 0.02 if known else None,
        "antenna_mhz": 800 if known else None,
        "stored_sum": 2 * 31375 + 4753,
    }
    assert radar.notes == []


@pytest.mark.parametrize(("name", "dtype"), FORMATS[:-2])
def test_a_last_trace_cut_short_is_left_out_with_a_note(tmp_path, write, ramp, name, dtype):
    path = write.any(tmp_path / name, ramp(dtype))
    path.write_bytes(path.read_bytes()[:-7])
    radar = read_radar(path)
    np.testing.assert_array_equal(radar.channels[0].stored, ramp(dtype)[:5])
    assert "partial trace" in radar.notes[0]


@pytest.mark.parametrize("name", ["a.DZT", "a.DT1", "a.rd3", "a.iprb", "a.dt", "a.sgy", "a.txt"])
@pytest.mark.parametrize("content", [b"", b"1.5,2.5,33\n" * 400], ids=["empty", "text"])
def test_what_is_not_radar_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"^not a|header .* is missing"):
        read_radar(tmp_path / name)


@pytest.mark.parametrize("data_at", [1024, 128])
def test_dzt_channels_are_kept_apart_with_their_own_headers(tmp_path, write, ramp, data_at):
    stored = np.stack([ramp("<u2"), ramp("<u2") + 1000], axis=1)
    path = write.dzt(tmp_path / "a.DZT", stored, data_at=data_at, windows_ns=(25, 70), antennas=(b"D50800", b"300MHz"))
    (tmp_path / "a.DZX").touch()
    radar = read_radar(path)
    np.testing.assert_array_equal(radar.line_channel(2).stored, stored[:, 1])
    assert [(channel.window_ns, channel.antenna_mhz) for channel in radar.channels] == [(25, 800), (70, 300)]
    with pytest.raises(InputError, match="no channel 3"):
        radar.line_channel(3)


@pytest.mark.parametrize(
    ("antenna", "mhz"),
    [
        (b"1.5/1.6GHz", 1500),
        (b"50400S", 400),
        (b"3207", 100),
        (b"none", None),
        (b"300/800D", None),
        (b"SS MINI #338\n", None),
    ],
)
def test_dzt_antennas(tmp_path, write, ramp, antenna, mhz):
    assert read_radar(write.dzt(tmp_path / "a.DZT", ramp("<u2"), antennas=(antenna,))).info()["antenna_mhz"] == mhz


def test_a_line_recorded_by_time_has_no_spacing_to_contradict(tmp_path, write, ramp):
    by_time = (
        write.dzt(tmp_path / "a.DZT", ramp("<u2"), scans_per_m=0),
        write.bare(tmp_path / "a.rd3", ramp(), **{"DISTANCE INTERVAL": 0}),
    )
    for path in by_time:
        channel = read_radar(path).line_channel()
        assert (channel.spacing_m, channel.length_note(7)) == (None, None)


def test_feet_become_metres_and_a_contradicted_length_is_reported(tmp_path, write, ramp):
    stored = np.tile(ramp(), (10, 1))[:41]
    path = write.dt1(tmp_path / "a.DT1", stored, ".hd", **{"POSITION UNITS": "ft", "STEP SIZE USED": "0,2"})
    channel = read_radar(path).line_channel()
    assert channel.spacing_m == pytest.approx(0.06096)
    assert channel.length_note(2.5) is None
    assert "2.44 m, but the line's ends are 8.00 m apart" in channel.length_note(8)


def test_a_gather_can_be_described_but_not_surveyed_with(tmp_path, write, ramp):
    radar = read_radar(write.dt1(tmp_path / "a.DT1", ramp(), **{"SURVEY MODE": "CMP/WARR"}))
    assert radar.info()["traces"] == 6
    with pytest.raises(InputError, match="gather"):
        radar.line_channel()


def test_another_lines_hd_is_refused(tmp_path, write, ramp):
    with pytest.raises(InputError, match=r"not the DT1 file that a\.HD describes"):
        read_radar(write.dt1(tmp_path / "a.DT1", ramp(), **{"NUMBER OF PTS/TRC": 50}))


def test_a_rads_contradictions_are_noted(tmp_path, write, ramp):
    radar = read_radar(write.bare(tmp_path / "a.rd3", ramp(), TIMEWINDOW=50, **{"LAST TRACE": 9}))
    assert radar.info()["window_ns"] == 25
    assert "counts 9 traces" in radar.notes[0]
    assert "TIMEWINDOW 50" in radar.notes[1]


def test_a_segy_cut_short_is_refused(tmp_path, write, ramp):
    path = write.segy(tmp_path / "a.sgy", ramp())
    path.write_bytes(path.read_bytes()[:-7])
    with pytest.raises(InputError, match="cut short"):
        read_radar(path)


def test_line_samples_lie_about_zero_with_counters_masked():
    stored = np.array([[7, 0xE800, 32770, 32760]], np.uint16)
    assert line_samples(stored, "DZT").tolist() == [[2, 2, 2, -8]]
    assert line_samples(np.array([[7, -1, 3]], np.int16), "DT1").tolist() == [[7, -1, 3]]


def test_samples_that_are_not_numbers_count_as_zero(tmp_path, write, ramp):
    stored = ramp("<f4")
    stored[0, 1:3] = np.nan, np.inf
    radar = read_radar(write.dt1(tmp_path / "a.DT1", stored))
    assert radar.notes == ["2 samples are not numbers, and count as zero"]
    assert line_samples(radar.channels[0].stored, radar.format).sum() == radar.info()["stored_sum"] == 67500


@pytest.mark.parametrize(
    ("file", "size", "cause"),
    [
        ("a.rd3", LIMITS.file_bytes + 1, "512 MiB"),
        ("a.rd3", 32 * (LIMITS.traces + 1), "500,001 traces"),
        ("a.rad", LIMITS.header_bytes + 1, "too large for a header"),
    ],
)
def test_sizes_past_the_limits_are_refused(tmp_path, write, ramp, file, size, cause):
    path = write.bare(tmp_path / "a.rd3", ramp()[:, :16])
    os.truncate(tmp_path / file, size)
    with pytest.raises(InputError, match=cause):
        read_radar(path)
    (tmp_path / file).unlink()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"SAMPLES": 1e30}, "samples a trace"),
        ({"SAMPLES": LIMITS.min_samples - 1}, "samples a trace"),
        ({"SAMPLES": LIMITS.max_samples + 1}, "samples a trace"),
        ({"SAMPLES": "nan"}, "no usable SAMPLES"),
        ({"FREQUENCY": 1e-9}, "time window"),
    ],
)
def test_impossible_headers_are_refused(tmp_path, write, ramp, keys, cause):
    with pytest.raises(InputError, match=cause):
        read_radar(write.bare(tmp_path / "a.rd3", ramp(), **keys))


def test_one_channel_too_many_is_refused(tmp_path, write):
    def dzt(channels):
        stored = np.ones((3, channels, 16), "<u2")
        return write.dzt(tmp_path / "a.DZT", stored, windows_ns=[25.0] * channels, antennas=[b"800MHz"] * channels)

    assert len(read_radar(dzt(LIMITS.channels)).channels) == LIMITS.channels
    with pytest.raises(InputError, match="DZT"):
        read_radar(dzt(LIMITS.channels + 1))


def test_a_folders_lines_come_in_numbered_order_and_once_each(tmp_path):
    for name in ["L10.DZT", "L2.dzt", "._L2.dzt", "L2.DZX", "M1.rd3", "M1.rd7", "M1.rad", "M2.rd3"]:
        (tmp_path / name).touch()
    assert [path.name for path in find_radar_files(tmp_path)] == ["L2.dzt", "L10.DZT", "M1.rd7", "M2.rd3"]
