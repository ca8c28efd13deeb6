"""Header text: the key-and-value files that lie beside the traces, and antennas' names."""

import math
import re
from pathlib import Path

from ichnos.storage.errors import InputError
from ichnos.storage.radar.records import LIMITS


class Header:
    """The header file of ``data``, read by key, since the order of its lines varies with the firmware."""

    def __init__(self, data: Path, suffix: str, separator: str) -> None:
        spellings = [data.with_suffix(spelling) for spelling in (suffix, suffix.swapcase(), suffix.title())]
        path = next((path for path in spellings if path.is_file()), None)
        if path is None:
            raise InputError(f"its header {spellings[0].name} is missing; copy it into the same folder")
        if path.stat().st_size > LIMITS.header_bytes:
            raise InputError(f"{path.name} is over {LIMITS.header_bytes // 2**20} MiB, too large for a header")
        self.name = path.name
        lines = path.read_text(encoding="utf-8-sig", errors="replace").replace("\0", "").splitlines()
        pairs = (line.partition(separator) for line in lines)
        self._values = {" ".join(key.upper().split()): value.strip() for key, _, value in pairs}

    def text(self, key: str) -> str:
        return self._values.get(key, "")

    def number(self, key: str) -> float | None:
        return parse_number(self.text(key))

    def positive(self, key: str) -> float:
        """A number without which the traces cannot be read."""
        value = self.number(key)
        if value is None or value <= 0:
            raise InputError(f"{self.name} gives no usable {key}")
        return value

    def note_trace_count(self, key: str, traces: int, notes: list[str]) -> None:
        stated = self.number(key)
        if stated and stated != traces:
            notes.append(f"{self.name} counts {stated:g} traces, but the file holds {traces}")


def parse_number(text: str) -> float | None:
    """The finite number that starts ``text``. Field computers write the decimal sign of their locale."""
    try:
        value = float(text.replace(",", ".").split()[0])
    except (ValueError, IndexError):
        return None
    return value if math.isfinite(value) else None


def antenna_mhz(name: str) -> float | None:
    """The frequency in a name such as ``500 MHz shielded``, ``1.5/1.6GHz``, ``GX450`` or ``500_shielded``."""
    name = name[:80]
    if stated := re.search(r"(\d+(?:[.,]\d+)?)(?:/[\d.]+)? ?([MG])Hz", name, re.IGNORECASE):
        return float(stated[1].replace(",", ".")) * (1000 if stated[2] in "Gg" else 1)
    bare = re.match(r"(?:GX ?)?(\d{2,3}|[12]\d00)(?:[ _]|$)", name, re.IGNORECASE)
    return float(bare[1]) if bare else None
