"""A folder's lines drawn in the terminal, so that a wrong layout is seen at once."""

import numpy as np
import pandas as pd

from ichnos.storage.gpr_tables import ENDS

_ROWS, _COLUMNS = (17, 41), (57, 97)  # the least and the most


def sketch(lines: pd.DataFrame) -> str:
    """Lines along x or y, each numbered where it starts and with an arrow where it stops."""
    ends_m = lines[list(ENDS)].to_numpy(float).reshape(-1, 2, 2)
    low_m, high_m = ends_m.min(axis=(0, 1)), ends_m.max(axis=(0, 1))
    along_x = ends_m[:, 0, 1] == ends_m[:, 1, 1]
    columns, rows = _steps(int((~along_x).sum()), *_COLUMNS), _steps(int(along_x.sum()), *_ROWS)
    cells = np.rint((ends_m - low_m) / np.maximum(high_m - low_m, 1e-9) * (columns, rows)).astype(int) + np.array(
        [5, 2]
    )
    canvas = np.full((rows + 5, columns + 12), " ")
    for number, ((x0, y0), (x1, y1)), flat in zip(range(1, len(cells) + 1), cells, along_x, strict=True):
        stroke = canvas[min(y0, y1) : max(y0, y1) + 1, min(x0, x1) : max(x0, x1) + 1]
        stroke[...] = np.where(np.isin(stroke, ("|" if flat else "-", "+")), "+", "-" if flat else "|")
        label = list(str(number))
        if flat:
            canvas[y1, x1 + (1 if x1 > x0 else -1)] = ">" if x1 > x0 else "<"
            left, row = x0 - 1 - len(label) if x1 > x0 else x0 + 2, y0
        else:
            canvas[y1 + (1 if y1 > y0 else -1), x1] = "^" if y1 > y0 else "v"
            left, row = x0, y0 - 1 if y1 > y0 else y0 + 1
        canvas[row, left : left + len(label)] = label
    drawing = "\n".join("".join(row).rstrip() for row in canvas[::-1]).strip("\n")
    return (
        f"{drawing}\nx runs right, {low_m[0]:.2f} to {high_m[0]:.2f} m; "
        f"y runs up, {low_m[1]:.2f} to {high_m[1]:.2f} m. 1 is {lines['file'].iloc[0]}."
    )


def _steps(lines: int, least: int, most: int) -> int:
    """A span that spaces this many lines evenly."""
    gaps = max(lines - 1, 1)
    return min(-(-(least - 1) // gaps) * gaps, most - 1)
