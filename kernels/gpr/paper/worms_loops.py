"""The compiled loops of ``worms.py``."""

import math

import numpy as np

from ichnos.kernels.compiled import compiled


@compiled
def follow_extremes(bscan: np.ndarray, half_window: int, min_pixels: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    traces, height = bscan.shape
    most = 2 * traces * (height // (half_window + 1) + 1)
    mark_worm, mark_row = np.empty(most, np.int32), np.empty(most, np.int32)
    first, length = np.empty(most, np.int32), np.empty(most, np.int32)
    # For crests and troughs, the last WORM seen in each row. It can go on only if it ended one trace back.
    seen_worm, seen_trace = np.empty((2, height), np.int32), np.empty((2, height), np.int32)
    for row in range(height):
        seen_trace[0, row] = seen_trace[1, row] = -2
    turns = np.empty(height, np.int32)
    marks = worms = 0
    for trace in range(traces):
        values = bscan[trace]
        count = 0
        for row in range(half_window, height - half_window):  # without branches, since few rows turn
            turns[count] = row
            count += (values[row] > values[row - 1]) != (values[row + 1] > values[row])
        for turn in range(count):
            row = turns[turn]
            kind = int(values[row] > values[row - 1])
            sign = np.float32(2 * kind - 1)
            centre, extreme = sign * values[row], True
            for step in range(1, half_window + 1):
                extreme &= (centre > sign * values[row - step]) & (centre > sign * values[row + step])
            if not extreme:
                continue
            worm = worms
            for near in range(row - 1, row + 2):
                worm = seen_worm[kind, near] if seen_trace[kind, near] == trace - 1 else worm
            if worm == worms:
                first[worm], length[worm] = trace, 0
                worms += 1
            length[worm] += 1
            seen_worm[kind, row], seen_trace[kind, row] = worm, trace
            mark_worm[marks], mark_row[marks] = worm, row
            marks += 1

    kept = 0
    for worm in range(worms):
        kept += length[worm] >= min_pixels
    first_trace, bounds, cursor = np.empty(kept, np.int32), np.empty(kept + 1, np.int32), np.empty(worms, np.int32)
    kept = bounds[0] = 0
    for worm in range(worms):
        cursor[worm] = bounds[kept]
        if length[worm] >= min_pixels:
            first_trace[kept], bounds[kept + 1] = first[worm], bounds[kept] + length[worm]
            kept += 1
    rows = np.empty(bounds[kept], np.int32)
    for mark in range(marks):
        worm = mark_worm[mark]
        if length[worm] >= min_pixels:
            rows[cursor[worm]] = mark_row[mark]
            cursor[worm] += 1
    return first_trace, bounds, rows


@compiled
def describe(bscan: np.ndarray, first_trace: np.ndarray, bounds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    energy = 0.0
    for trace in range(bscan.shape[0]):
        for row in range(bscan.shape[1]):
            energy += float(bscan[trace, row]) ** 2
    rms = math.sqrt(energy / bscan.size)
    features = np.empty((len(first_trace), 11), np.float32)
    for worm in range(len(first_trace)):
        start, pixels = bounds[worm], bounds[worm + 1] - bounds[worm]
        run, fall = pixels - 1, rows[start + pixels - 1] - rows[start]
        chord = math.sqrt(run * run + fall * fall)
        top = bottom = rows[start]
        depth = signed = absolute = rise = 0
        amplitude = 0.0
        for step in range(pixels):
            row = rows[start + step]
            above = step * fall - (row - rows[start]) * run  # the deviation, times the chord
            top, bottom, rise = min(top, row), max(bottom, row), max(rise, above)
            depth += row
            signed += above
            absolute += abs(above)
            amplitude += bscan[first_trace[worm] + step, row]
        found = features[worm]
        found[0], found[1], found[2] = pixels, depth / pixels, (bottom - top + 1) / pixels
        found[3], found[4] = absolute / chord / pixels, rise / chord / pixels
        found[5], found[6], found[7], found[8] = bottom, top, chord, pixels / chord
        found[9], found[10] = amplitude / pixels / rms, signed / chord / pixels
    return features
