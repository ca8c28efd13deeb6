import numpy as np
import pytest

from ichnos.kernels.gpr.conditioning import (
    centre_period_ns,
    condition,
    dewow,
    remove_background,
    resample_traces,
    time_zero_ns,
)
from ichnos.kernels.gpr.records import Line


def ricker(time_ns, mhz):
    phase = (np.pi * mhz / 1000 * time_ns) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


def line_of(traces, interval_ns, mhz=None):
    return Line(np.asarray(traces, np.float32), interval_ns, (0, 0), (1, 0), mhz)


@pytest.mark.parametrize(("mhz", "interval_ns", "stated"), [(100, 0.8, None), (800, 0.1, 800), (900, 0.02, 1500)])
def test_the_period_and_time_zero_come_from_the_data_despite_wow(mhz, interval_ns, stated):
    time_ns, period_ns = np.arange(512) * interval_ns, 1000 / mhz
    trace = -ricker(time_ns - 2.37 * period_ns, mhz) + 3 + 0.3 * np.exp(-time_ns / (10 * period_ns))
    line = line_of([trace] * 4, interval_ns, stated)
    assert centre_period_ns([line]) == pytest.approx(period_ns, rel=0.15)
    assert time_zero_ns(line, period_ns) == pytest.approx(2.37 * period_ns, abs=0.03 * period_ns)


def test_time_zero_is_the_first_arrival_even_when_gain_makes_a_later_one_stronger():
    time_ns = np.arange(256) * 0.1
    line = line_of([ricker(time_ns - 3, 800) + 2 * ricker(time_ns - 15, 800)] * 2, 0.1)
    assert time_zero_ns(line, 1.25) == pytest.approx(3, abs=0.05)


def test_an_echo_keeps_its_delay_while_the_direct_wave_and_offset_go():
    time_ns = np.arange(256) * 0.1
    traces = np.tile(5 + ricker(time_ns - 3.03, 800), (50, 1))
    traces[20] += 0.1 * ricker(time_ns - 11.03, 800)
    bscan = condition(line_of(traces, 0.1), 1.25, 0.125, 100)
    assert np.unravel_index(bscan.argmax(), bscan.shape) == (20, 64)
    assert np.abs(bscan[:, :40]).max() < 0.01 * bscan.max()


def test_times_past_the_recording_are_zero():
    bscan = dewow(line_of([ricker(np.arange(64) * 0.1 - 3, 800)] * 2, 0.1), 1.25, 0.1, 100)
    assert bscan[:, :10].all()
    assert not bscan[:, 35:].any()


def test_the_background_window_keeps_its_length_at_the_ends():
    bscan = np.array([[0], [3], [6], [0], [0]], np.float32)
    assert remove_background(bscan, 3).ravel().tolist() == [-3, 0, 3, -2, -2]


@pytest.mark.parametrize("traces", [11, 80, 301])
def test_resampling_keeps_positions(traces):
    ramp = np.linspace(0, 1, 101, dtype=np.float32)[:, None]
    np.testing.assert_allclose(resample_traces(ramp, traces)[1:-1, 0], np.linspace(0, 1, traces)[1:-1], atol=1e-5)


def test_thinning_averages_noise():
    noise = np.random.default_rng(0).normal(size=(901, 50)).astype(np.float32)
    assert resample_traces(noise, 101).std() == pytest.approx(1 / 3, rel=0.1)
