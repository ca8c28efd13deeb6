"""A sheet of paper to put ink on, measured in millimetres from its top left."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ichnos.kernels.units import INCH_MM

Colour = tuple[int, int, int]
_GRAIN_PIXELS = 512


class Canvas:
    """``cover`` is the share of the ink's full darkness at each pixel."""

    def __init__(self, size_mm: tuple[float, float], dpi: float, random: np.random.Generator) -> None:
        self.size_mm = size_mm
        self.pixels_per_mm = dpi / INCH_MM
        self.random = random
        self.cover = np.zeros([round(side * self.pixels_per_mm) for side in size_mm[::-1]], np.float32)
        self._fibres = self._noise((_GRAIN_PIXELS, _GRAIN_PIXELS), 0.2)

    def dab(self, x_mm: float, y_mm: float, radii_mm: tuple[float, float], angle_rad: float, darkness: float) -> None:
        """An ellipse of ink, with the ragged edge and mottle that paper's fibres give it."""
        window, x, y = self._around(x_mm, y_mm, 1.4 * max(radii_mm) + 1 / self.pixels_per_mm)
        along, across = x * np.cos(angle_rad) + y * np.sin(angle_rad), y * np.cos(angle_rad) - x * np.sin(angle_rad)
        fibres = self._fibres_in(window)
        inside_mm = (1 - np.hypot(along / radii_mm[0], across / radii_mm[1])) * min(radii_mm)
        inside_mm += min(0.05, 0.1 * min(radii_mm)) * fibres
        edge = np.clip(0.5 + 0.7 * inside_mm * self.pixels_per_mm, 0, 1)
        self._lay(window, edge * darkness * (1 + 0.08 * fibres))

    def stroke(self, points_mm: np.ndarray, width_mm: float, darkness: float, broken: float = 0) -> None:
        """A line through (x, y) points. ``broken``, from 0 to 1, is how much it fades in and out."""
        image = Image.new("L", self.cover.shape[::-1])
        pen = ImageDraw.Draw(image)
        points = (points_mm * self.pixels_per_mm).tolist()
        pressure = 1 - broken * np.sin(np.cumsum(self.random.uniform(0, 0.6, len(points)))) ** 2
        for start, end, share in zip(points, points[1:], pressure, strict=False):
            pen.line([*start, *end], round(255 * share), max(round(width_mm * self.pixels_per_mm), 1))
        self._lay_image(image, darkness)

    def text(self, x_mm: float, y_mm: float, words: str, height_mm: float) -> None:
        image = Image.new("L", self.cover.shape[::-1])
        corner = (x_mm * self.pixels_per_mm, y_mm * self.pixels_per_mm)
        ImageDraw.Draw(image).text(corner, words, 255, ImageFont.load_default(height_mm * self.pixels_per_mm))
        self._lay_image(image, 0.9)

    def band(self, y0_mm: float, y1_mm: float) -> None:
        """Solid ink from side to side, with wavy edges."""
        window = np.s_[max(round((y0_mm - 3) * self.pixels_per_mm), 0) : round((y1_mm + 3) * self.pixels_per_mm), :]
        rows, columns = self.cover[window].shape
        y = (np.arange(rows, dtype=np.float32)[:, None] + window[0].start) / self.pixels_per_mm
        wave = 0.5 * self._noise((1, columns), 3)
        inside_mm = np.minimum(y - y0_mm + wave, y1_mm - y + wave[:, ::-1])
        self._lay(
            window, np.clip(inside_mm * self.pixels_per_mm, 0, 1) * (0.94 + 0.03 * self._noise((rows, columns), 3))
        )

    def stain(self, x_mm: float, y_mm: float, radius_mm: float) -> None:
        """A pale water mark with a darker tide line."""
        window, x, y = self._around(x_mm, y_mm, 1.5 * radius_mm)
        if x.size and y.size:
            inside_mm = radius_mm * (1 + 0.12 * self._noise((y.size, x.size), radius_mm / 2)) - np.hypot(x, y)
            self._lay(window, np.clip(3 * inside_mm, 0, 1) * (0.08 + 0.07 * np.exp(-np.abs(inside_mm))))

    def scan(self, ink: Colour, paper: Colour, grain: float = 2.5) -> np.ndarray:
        """uint8 [row, column, RGB], under uneven light and with ``grain`` grey levels of noise."""
        rows, columns = self.cover.shape
        light = 1 + 0.015 * self._noise((rows, columns), 60)
        tile = self.random.standard_normal((_GRAIN_PIXELS, _GRAIN_PIXELS), np.float32) * np.float32(grain / 255)
        light += np.tile(tile, (rows // _GRAIN_PIXELS + 1, columns // _GRAIN_PIXELS + 1))[:rows, :columns]
        channels = {
            pair: np.clip((pair[1] + (pair[0] - pair[1]) * self.cover) * light, 0, 255).astype(np.uint8)
            for pair in set(zip(ink, paper, strict=True))
        }
        return np.dstack([channels[pair] for pair in zip(ink, paper, strict=True)])

    def _noise(self, shape: tuple[int, int], feature_mm: float) -> np.ndarray:
        coarse = [min(round(side / self.pixels_per_mm / feature_mm) + 2, side) for side in shape]
        image = Image.fromarray(self.random.standard_normal(coarse, np.float32))
        return np.asarray(image.resize(shape[::-1], Image.Resampling.BILINEAR))

    def _around(self, x_mm: float, y_mm: float, reach_mm: float) -> tuple[tuple[slice, slice], np.ndarray, np.ndarray]:
        """The window round a point, and its pixels' offsets from the point."""
        (top, bottom), (left, right) = (
            [min(max(round((centre + step) * self.pixels_per_mm), 0), side) for step in (-reach_mm, reach_mm)]
            for centre, side in zip((y_mm, x_mm), self.cover.shape, strict=True)
        )
        x = (np.arange(left, right, dtype=np.float32) + 0.5) / self.pixels_per_mm - x_mm
        y = (np.arange(top, bottom, dtype=np.float32) + 0.5) / self.pixels_per_mm - y_mm
        return np.s_[top:bottom, left:right], x[None, :], y[:, None]

    def _fibres_in(self, window: tuple[slice, slice]) -> np.ndarray:
        rows, columns = (np.arange(span.start, span.stop) % _GRAIN_PIXELS for span in window)
        return self._fibres[rows[:, None], columns]

    def _lay_image(self, image: Image.Image, darkness: float) -> None:
        if box := image.getbbox():
            self._lay(np.s_[box[1] : box[3], box[0] : box[2]], np.asarray(image.crop(box)) * np.float32(darkness / 255))

    def _lay(self, window: tuple[slice, slice], cover: np.ndarray) -> None:
        np.maximum(self.cover[window], np.minimum(cover, 1), out=self.cover[window])
