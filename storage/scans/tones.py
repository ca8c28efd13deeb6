"""From any of Pillow's modes to the one 8-bit channel in which ink is dark."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
from PIL import Image
from PIL.ExifTags import Base

from ichnos.kernels.cards.ink import ink_grey
from ichnos.storage.errors import InputError

_STRIP_PIXELS = 1 << 18  # Stays in the processor's cache, and spares a large card two whole copies.
_WHITE_IS_ZERO = 0
_JPEG_FILL = 128


def to_grey(image: Image.Image, *, release: bool) -> np.ndarray:
    """Decode ``image``. With ``release`` it is closed as soon as its pixels are out, which lowers peak memory."""
    image.load()
    convert = _converter(image)
    width, height = image.size
    rows = max(1, _STRIP_PIXELS // width)
    pixels = np.empty((height, *convert(image.crop((0, 0, width, 1))).shape[1:]), np.uint8)
    for top in range(0, height, rows):
        pixels[top : top + rows] = convert(image.crop((0, top, width, min(height, top + rows))))
    # libjpeg fills with mid-grey, and says nothing, when a JPEG was cut short and then given an end marker.
    if image.format == "JPEG" and (pixels[-1] == _JPEG_FILL).all() and not (pixels[0] == _JPEG_FILL).all():
        raise InputError("the picture is cut short: it ends in flat grey; copy or scan it again")
    if release:
        image.close()
    return pixels if pixels.ndim == 2 else ink_grey(pixels)


def _converter(image: Image.Image) -> Callable[[Image.Image], np.ndarray]:
    if image.mode.startswith("I;16"):
        tags = image.getexif() if image.format == "TIFF" else Image.Exif()
        white = 2 ** int(np.max(tags.get(Base.BitsPerSample, 16))) - 1
        return partial(_scaled, white=white, invert=tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO)
    if image.mode in ("I", "F"):  # These do not say what white is: take the first usual scale that holds them.
        brightest = np.max(image.getextrema())
        return partial(_scaled, white=next((w for w in (1, 255, 65_535) if brightest <= w), 2**31), invert=False)
    if image.has_transparency_data:
        return _on_white
    if image.mode == "L":  # Arrow lends Pillow's own memory, where numpy's interface copies it twice.
        return lambda strip: pa.array(strip).to_numpy().reshape(strip.height, strip.width)
    if image.mode == "RGB":
        return np.asarray
    return lambda strip: np.asarray(strip.convert("L" if strip.mode == "1" else "RGB"))


def _scaled(strip: Image.Image, white: int, invert: bool) -> np.ndarray:
    """Pillow's own conversion clips at 255, which turns a 16-bit scan white."""
    levels = np.rint(np.nan_to_num(np.asarray(strip, np.float32) * (255 / white)).clip(0, 255))
    return 255 - levels if invert else levels


def _on_white(strip: Image.Image) -> np.ndarray:
    return np.asarray(Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA")))[..., :3]
