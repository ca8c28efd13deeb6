"""Pictures small enough to live inside a page."""

import base64
import io
import math

import numpy as np
from PIL import Image


def picture_uri(pixels: np.ndarray | Image.Image, longest: int = 1200, *, lossless: bool = False) -> str:
    """A ``data:`` address for 8-bit grey, RGB or RGBA pixels, shrunk to at most ``longest`` on a side."""
    content = picture_bytes(pixels, longest, lossless=lossless)
    kind = "png" if content.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode('ascii')}"


def picture_bytes(pixels: np.ndarray | Image.Image, longest: int = 1200, *, lossless: bool = False) -> bytes:
    """JPEG; or PNG where that is asked for, or transparency needs it."""
    image = shrunk(pixels, longest)
    buffer = io.BytesIO()
    if lossless or image.mode not in ("L", "RGB"):
        image.save(buffer, "PNG", compress_level=3)
    else:
        image.save(buffer, "JPEG", quality=72)
    return buffer.getvalue()


def shrunk(pixels: np.ndarray | Image.Image, longest: int) -> Image.Image:
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    scale = longest / max(image.size)
    if scale >= 1:
        return image
    if scale < 0.5:  # A whole factor is several times quicker, and comes near enough.
        return image.reduce(math.ceil(1 / scale))
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.BILINEAR)
