"""The report of insect segments. It shows the busiest cards, so its size does not grow with the archive."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ichnos.flows.cards.insects import BOX, InsectTracks
from ichnos.kernels.insects.noise import block_minimum
from ichnos.kernels.insects.vigilance import SETTINGS
from ichnos.kernels.units import INCH_MM
from ichnos.reports.charts import Series, line_chart
from ichnos.reports.pages import write_page
from ichnos.reports.pictures import picture_uri
from ichnos.storage.errors import DamageError

_MOST_CARDS, _MOST_PICTURES, _MOST_CROPS, _MOST_BOXES = 100, 12, 6, 400
_PICTURE_PIXELS, _CROP_PIXELS = 1100, 220


def write_insects_report(found: InsectTracks, path: Path) -> None:
    read = found.cards[found.cards["problem"] == ""]
    busiest = read.sort_values(["segments", "file"], ascending=[False, True]).head(_MOST_CARDS).to_dict("records")
    shown = [
        {**card, "histogram": _histogram(found, card["card_id"], card["vigilance_mm"])}
        | (_pictures(found, card["card_id"]) if rank < _MOST_PICTURES and card["segments"] else {})
        for rank, card in enumerate(busiest)
    ]
    unread = found.cards[found.cards["problem"] != ""]
    write_page(
        path,
        "insects.html",
        found=found,
        tracked=int((read["segments"] > 0).sum()),
        read_total=len(read),
        shown=shown,
        unread=list(unread[["file", "problem"]].head(_MOST_CARDS).itertuples(index=False)),
        unread_total=len(unread),
    )


def _histogram(found: InsectTracks, card_id: str, vigilance_mm: float) -> str:
    pairs = found.histogram(card_id)
    if not pairs.any():
        return ""
    series = [
        Series("pairs of spots", ((np.arange(len(pairs)) + 0.5) * SETTINGS.bin_mm).tolist(), pairs.tolist(), dots=False)
    ]
    if np.isfinite(vigilance_mm):
        series.append(Series("vigilance", [vigilance_mm] * 2, [0, int(pairs.max())], dashed=True, dots=False))
    span_mm = (0, len(pairs) * SETTINGS.bin_mm)
    return line_chart(series, title="Distances between spots", x_title="Distance, mm", x_range=span_mm, size=(460, 210))


def _pictures(found: InsectTracks, card_id: str) -> dict[str, Any]:
    """The card with its boxes in millimetres, and its first crops."""
    try:
        grey, dpi = found.picture(card_id)
    except DamageError:
        return {}
    boxes = found.segments.loc[found.segments["card_id"] == card_id, BOX].to_numpy()[:_MOST_BOXES]
    step = -(-max(grey.shape) // _PICTURE_PIXELS)
    size_mm = np.array(grey.shape[::-1]) * INCH_MM / dpi
    crops = [picture_uri(Image.open(io.BytesIO(crop)), _CROP_PIXELS) for crop in found.crops(card_id)[:_MOST_CROPS]]
    return {
        "picture": picture_uri(block_minimum(grey, step, step)),
        "size_mm": size_mm.round(2),
        "boxes": boxes.tolist(),
        "crops": crops,
    }
