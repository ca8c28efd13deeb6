import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ichnos.storage.errors import InputError
from ichnos.storage.radar import line_samples, read_radar

FORMATS = [("a.DZT", "<u2"), ("a.DT1", "<f4"), ("a.rd3", "<i2"), ("a.iprb", "<i4"), ("a.dt", "<i2"), ("a.sgy", ">f4")]
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)
# Damage falls where headers are: the first bytes, IDS's H record, and SEG-Y's binary header.
OFFSETS = st.integers(0, 160) | st.integers(408, 570) | st.integers(3216, 3226) | st.integers(3500, 3506)


@pytest.mark.parametrize(("name", "dtype"), FORMATS)
@SEEDED
@given(traces=st.integers(1, 9), samples=st.integers(80, 300), seed=st.integers(0, 99))
def test_any_shape_reads_back(tmp_path_factory, write, name, dtype, traces, samples, seed):
    stored = np.random.default_rng(seed).integers(-(2**15), 2**15, (traces, samples)).astype(dtype)
    radar = read_radar(write.any(tmp_path_factory.getbasetemp() / name, stored))
    np.testing.assert_array_equal(radar.channels[0].stored, stored)


@pytest.mark.parametrize(("name", "dtype"), FORMATS)
@SEEDED
@given(
    edits=st.lists(st.tuples(OFFSETS, st.binary(min_size=1, max_size=4)), max_size=4),
    length=st.none() | st.integers(0, 5000),
    which=st.integers(0, 1),
)
def test_damaged_files_give_data_or_an_input_error(tmp_path_factory, write, ramp, name, dtype, edits, length, which):
    folder = tmp_path_factory.getbasetemp() / f"damaged-{name}"
    folder.mkdir(exist_ok=True)
    path = write.any(folder / name, ramp(dtype))
    victim = sorted(folder.iterdir())[-which]
    content = bytearray(victim.read_bytes())
    for offset, patch in edits:
        at = offset % len(content)
        content[at : at + len(patch)] = patch
    victim.write_bytes(content[:length])
    try:
        radar = read_radar(path)
    except InputError as error:
        assert len(str(error).split()) > 3
    else:
        assert json.loads(json.dumps(radar.info(), allow_nan=False))["window_ns"] > 0
        assert sum(channel.stored.nbytes for channel in radar.channels) <= path.stat().st_size
        assert all(np.isfinite(line_samples(channel.stored, radar.format)).all() for channel in radar.channels)
