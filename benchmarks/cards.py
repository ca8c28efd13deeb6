"""CPU time a card, stage by stage, with the baselines timed in the same process."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import ichnos
from benchmarks.baselines import ellipses_by_opencv, ellipses_by_scikit_image
from benchmarks.figures import Table
from benchmarks.inputs import Inputs
from benchmarks.timing import call, milliseconds_each
from ichnos.kernels.cards.methods import METHODS
from ichnos.storage.scans import read_pages

_MOST_CARDS = 150  # More would start a worker, whose imports are no part of a card's cost.
_SLOW_BASELINES_CARDS = 12


def measure(inputs: Inputs, folder: Path) -> Table:
    files, archive, (library, newer_library) = inputs.scans[:_MOST_CARDS], folder / "archive", inputs.libraries
    pages = [page for file in files for page in read_pages(file)]
    greys = [page.grey for page in pages]
    scikit_image = milliseconds_each(ellipses_by_scikit_image, greys[:: max(1, len(greys) // _SLOW_BASELINES_CARDS)])
    opencv = milliseconds_each(ellipses_by_opencv, greys)
    blobs = milliseconds_each(lambda page: METHODS["default"].find_marks(page.grey, page.dpi), pages)
    decoding = milliseconds_each(_decode, files) * len(files) / len(pages)

    def a_card(function, *arguments, **options) -> float:
        return 1000 * call(lambda: function(*arguments, workers=1, **options)).cpu_s / len(pages)

    ingest = a_card(ichnos.cards.ingest, archive, files) - blobs
    stored_mb = sum(path.stat().st_size for path in archive.rglob("*") if path.is_file()) / 1e6 / len(pages)
    identify = a_card(_tables, archive, library=library) + blobs
    reanalysis = a_card(_tables, archive, library=newer_library)
    writing_s = call(lambda: ichnos.cards.identify(archive, folder / "out", workers=1)).cpu_s
    shutil.rmtree(archive / "stages")
    from_pixels = a_card(_tables, archive, library=library)

    table = Table(f"CPU time a card, on {len(pages)} cards")
    table.add("Baseline: scikit-image, pixels to ellipses", scikit_image, "ms")
    table.add("Baseline: OpenCV, pixels to ellipses", opencv, "ms")
    table.add("Baseline: Pillow, file to array", decoding, "ms")
    table.add("Pixels to ellipses", blobs, "ms")
    table.add("... times as fast as OpenCV", opencv / blobs, "x", least=2)
    table.add("`ingest`, less its pixels to ellipses", ingest, "ms")
    table.add("... times the cost of decoding", ingest / decoding, "x", most=4)
    table.add("... stored", stored_mb, "MB", most=2)
    table.add("`identify`, archive to tables, plus pixels to ellipses", identify, "ms")
    table.add("... times as fast as scikit-image", scikit_image / identify, "x", least=20)
    table.add("`identify` with a new library", reanalysis, "ms")
    table.add("... times as fast as scikit-image", scikit_image / reanalysis, "x", least=50)
    table.add("`identify` when it must read the stored pixels again", from_pixels, "ms")
    table.add("Writing the CSV files and the report, for the whole run", writing_s, "s")
    return table


def _decode(file: Path) -> None:
    if file.suffix.lower() == ".pdf":
        list(read_pages(file))
    else:
        with Image.open(file) as image:
            np.asarray(image)


def _tables(archive: Path, **options) -> None:
    found = ichnos.cards.identify(archive, **options)
    assert len(found.cards) and found.prints is not None and found.islands is not None
