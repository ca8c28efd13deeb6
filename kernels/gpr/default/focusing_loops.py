"""The inner loops of focusing. ``geometry`` has a row for each line, as ``Sections.geometry`` gives it."""

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def sum_along(signal: np.ndarray, samples: np.ndarray, weights: np.ndarray, image: np.ndarray) -> None:
    """Add up hyperbolas. Both arrays are complex, seen as pairs of floats; the tables are (row, traces aside)."""
    margin = 2 * weights.shape[1]
    width = signal.shape[1] - 2 * margin
    for row in range(weights.shape[0]):
        total = image[row, margin:]
        for aside in range(weights.shape[1]):
            weight = weights[row, aside]
            if weight == 0:
                break
            left = signal[samples[row, aside], margin - 2 * aside :]
            right = signal[samples[row, aside], margin + 2 * aside :]
            for k in range(width):
                total[k] += weight * (left[k] + right[k])


@compiled
def sum_across(
    images: np.ndarray,
    geometry: np.ndarray,
    overhang: int,
    places_m: np.ndarray,
    step_m: float,
    rows: np.ndarray,
    weights: np.ndarray,
    covers: np.ndarray,
    spans: np.ndarray,
    least_cover: float,
    energy: np.ndarray,
) -> None:
    """Add up the lines' images (trace, row) under each place. The tables are (steps aside, row)."""
    count = energy.shape[1]
    total, cover = np.empty(count, np.complex64), np.empty(count, np.float32)
    for place in range(len(places_m)):
        for row in range(count):
            total[row], cover[row] = 0, least_cover
        for k in range(len(geometry)):
            x, y = places_m[place, 0] - geometry[k, 0], places_m[place, 1] - geometry[k, 1]
            aside = abs(x * geometry[k, 3] - y * geometry[k, 2]) / step_m + 0.5
            along = (x * geometry[k, 2] + y * geometry[k, 3]) / geometry[k, 4] + 0.5
            if aside >= len(rows) or along < -overhang or along >= geometry[k, 6] + overhang:
                continue
            # Unsigned indices spare the loops a test for counting from the end.
            trace, step = np.uint64(geometry[k, 5] + along), np.uint64(aside)
            for row in range(spans[step, 0], spans[step, 1]):
                total[row] += weights[step, row] * images[trace, rows[step, row]]
            for row in range(count):
                cover[row] += covers[step, row]
        for row in range(count):
            energy[place, row] = (total[row].real ** 2 + total[row].imag ** 2) / cover[row]


@compiled
def mark_peaks(volume: np.ndarray, peaks: np.ndarray) -> None:
    """Mark the inner cells that no cell within one step exceeds."""
    for y in range(1, volume.shape[0] - 1):
        for x in range(1, volume.shape[1] - 1):
            for row in range(1, volume.shape[2] - 1):
                value = volume[y, x, row]
                if value <= volume[y, x, row - 1] or value < volume[y, x, row + 1]:
                    continue
                highest = True
                for k in range(27):
                    if volume[y + k // 9 - 1, x + k // 3 % 3 - 1, row + k % 3 - 1] > value:
                        highest = False
                        break
                peaks[y, x, row] = highest


@compiled
def sum_groups(
    signal: np.ndarray,
    traces: np.ndarray,
    groups: np.ndarray,
    weights: np.ndarray,
    asides: np.ndarray,
    depths: np.ndarray,
    sums: np.ndarray,
    powers: np.ndarray,
) -> None:
    """Sum traces along a hyperboloid for each depth, by group. Lengths are in fine samples of two-way time."""
    values = np.empty(len(depths), np.complex64)
    for k in range(len(traces)):
        trace, weight = signal[traces[k]], np.float32(weights[k])
        for level in range(len(depths)):
            sample = np.uint64(np.sqrt(asides[k] ** 2 + depths[level] ** 2) + 0.5)
            value = trace[sample] if depths[level] > 0 and sample < len(trace) else np.complex64(0)
            powers[level] += weight * (value.real**2 + value.imag**2)
            values[level] = weight * value
        for way in range(len(groups)):
            total = sums[groups[way, k]]
            for level in range(len(depths)):
                total[level] += values[level]
