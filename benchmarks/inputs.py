"""The cards and grids that are measured: simulated, unless the user names their own."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd
from PIL import Image

import ichnos
from ichnos.simulate import beach, survey
from ichnos.simulate.cards import SMALL
from ichnos.storage.scans import find_scans, read_pages

_BEACH = replace(beach.Beach(), samples=512)
_QUANTISATION_TABLE = b"\xff\xdb"


@dataclass
class Inputs:
    folder: Path
    scale: float
    own_scans: Path | None
    own_lines: Path | None

    def scaled(self, count: int, least: int = 4) -> int:
        return max(least, round(count * self.scale))

    @cached_property
    def scans(self) -> list[Path]:
        """By default, 120 JPEGs of 99 by 296 mm at 300 dpi."""
        scans = self.own_scans or survey.write_survey(self.folder / "survey", lines=4, tunnels=self.scaled(10, 1)).scans
        return [scan.path for scan in find_scans([scans])]

    @cached_property
    def lines(self) -> Path:
        """By default, a sheet of 26 grids of 18 lines."""
        return self.own_lines or write_grids(self.folder / "beach", self.scaled(26))

    @cached_property
    def libraries(self) -> list[Path]:
        """Two libraries of six species, trained on different cards: one before a change of templates, and one after."""
        files = [self.folder / f"library-{seed}.json" for seed in range(2)]
        for seed, file in enumerate(files):
            known = survey.write_reference(file.with_suffix(""), cards_each=4, seed=seed, style=SMALL)
            ichnos.cards.ingest(known.sheet.parent / "archive", known.scans, sheet=known.sheet, reference=True)
            ichnos.cards.train(known.sheet.parent / "archive", file)
        return files

    def compile_kernels(self) -> None:
        demo = ichnos.demo(self.folder / "demo")
        ichnos.gpr.locate(demo.archive, method="rules")


def write_grids(folder: Path, count: int) -> Path:
    beach.write_survey(folder, count, beach=_BEACH)
    return folder / "lines.csv"


def write_many_cards(folder: Path, originals: Sequence[Path], count: int, species: Sequence[str] = ()) -> Path:
    """Write JPEGs that all differ in their pixels, and return their sheet. `species` are those of the originals."""
    folder.mkdir(parents=True)
    jpegs, rows = [_as_jpeg(path) for path in originals[:count]], []
    for number in range(count):
        variant, original = divmod(number, len(jpegs))
        row = {"file": f"card{number:06}.jpg", **tunnel_of(number)}
        (folder / str(row["file"])).write_bytes(_varied(jpegs[original], variant))
        rows.append(row | ({"species": species[original]} if species else {}))
    pd.DataFrame(rows).to_csv(folder / "sheet.csv", index=False)
    return folder / "sheet.csv"


def tunnel_of(number: int) -> dict[str, str]:
    """Islands of ten lines of ten tunnels, surveyed each quarter for ten years."""
    island, quarter, line, tunnel = number // 4000, number // 100 % 40, number // 10 % 10, number % 10
    date = f"{2016 + quarter // 4}-{2 + 3 * (quarter % 4):02}-15"
    return {"island": f"Island {island + 1}", "date": date, "line": "ABCDEFGHIJ"[line], "tunnel": str(tunnel + 1)}


def _as_jpeg(path: Path) -> bytes:
    if path.suffix.lower() in (".jpg", ".jpeg"):
        return path.read_bytes()
    page, file = next(read_pages(path)), io.BytesIO()
    Image.fromarray(page.grey).save(file, "JPEG", quality=85, dpi=page.dpi or (300, 300))
    return file.getvalue()


def _varied(jpeg: bytes, variant: int) -> bytes:
    """Each bit of `variant` adds one to a quantisation step. That changes the pixels a little, with no encoding."""
    content, at = bytearray(jpeg), 2
    while content[at : at + 2] != _QUANTISATION_TABLE:  # By segments, to pass over a thumbnail's own table.
        at += 2 + int.from_bytes(content[at + 2 : at + 4])
    for bit in range(variant.bit_length()):
        content[at + 6 + bit] += variant >> bit & 1
    return bytes(content)
