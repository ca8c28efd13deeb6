import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from ichnos.storage.errors import InputError
from ichnos.storage.scans import LIMITS, read_pages

CARD = np.full((48, 32), 235, np.uint8)
CARD[8:16, 8:24] = CARD[16:40, 8:16] = 20  # No turn or mirror leaves it the same.


def saved(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    return tmp_path / name


def only_page(path):
    (page,) = read_pages(path)
    return page


def assert_is_card(grey, card=CARD):
    assert grey.dtype == np.uint8
    assert grey.flags.c_contiguous
    assert np.abs(grey.astype(int) - card).max() <= 3


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.bmp"])
def test_each_format_gives_its_pixels_and_unequal_resolutions(tmp_path, name):
    page = only_page(saved(tmp_path, Image.fromarray(CARD).convert("RGB"), name, dpi=(300, 600)))
    assert_is_card(page.grey)
    assert (page.number, page.dpi) == (1, (300, 600))


@pytest.mark.parametrize(
    ("mode", "name"),
    [("CMYK", "a.jpg"), ("CMYK", "a.tif"), ("P", "a.png"), ("P", "a.bmp"), ("LA", "a.png"), ("F", "a.tif")],
)
def test_other_modes_read_as_a_plain_scan(tmp_path, mode, name):
    assert_is_card(only_page(saved(tmp_path, Image.fromarray(CARD).convert(mode), name)).grey)


@pytest.mark.parametrize(("dtype", "name"), [("<u2", "a.png"), ("<u2", "a.tif"), (">u2", "a.tif"), ("<i4", "a.tif")])
def test_sixteen_bit_grey_does_not_turn_white(tmp_path, dtype, name):
    deep = Image.fromarray((CARD.astype(int) * 257).astype(dtype))
    assert_is_card(only_page(saved(tmp_path, deep, name)).grey)


def test_one_bit_scans_are_black_and_white(tmp_path):
    path = saved(tmp_path, Image.fromarray(CARD > 128), "a.tif", compression="group4")
    assert_is_card(only_page(path).grey, (CARD > 128) * 255)


def test_transparent_paper_is_white(tmp_path):
    pixels = np.zeros((*CARD.shape, 4), np.uint8)
    pixels[..., 3] = 255 - CARD
    assert_is_card(only_page(saved(tmp_path, Image.fromarray(pixels), "a.png")).grey)


@pytest.mark.parametrize("ink", [(200, 30, 40), (30, 50, 170), (25, 25, 25)])
@pytest.mark.parametrize("paper", [(245, 245, 240), (190, 150, 105)])
def test_any_ink_on_any_paper_is_dark(tmp_path, ink, paper):
    coloured = np.where((CARD < 128)[..., None], np.multiply(ink, paper) // 255, paper).astype(np.uint8)
    grey = only_page(saved(tmp_path, Image.fromarray(coloured), "a.png")).grey
    assert np.array_equal(grey < grey.max() / 2, CARD < 128)


# How the stored pixels look for each orientation, from the EXIF standard's table of first rows and columns.
STORED = {
    2: CARD[:, ::-1],
    3: CARD[::-1, ::-1],
    4: CARD[::-1],
    5: CARD.T,
    6: np.rot90(CARD),
    7: CARD[::-1, ::-1].T,
    8: np.rot90(CARD, -1),
}


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(
    ("name", "options"), [("a.jpg", {}), ("a.png", {}), ("a.tif", {}), ("a.tif", {"compression": "tiff_lzw"})]
)
def test_rotation_tags_stand_pixels_and_resolution_upright(tmp_path, orientation, name, options):
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    dpi = (600, 300) if orientation > 4 else (300, 600)
    page = only_page(saved(tmp_path, Image.fromarray(STORED[orientation]), name, exif=exif, dpi=dpi, **options))
    assert_is_card(page.grey)
    assert page.dpi == (300, 600)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.bmp"])
@pytest.mark.parametrize("options", [{}, {"dpi": (1, 1)}, {"dpi": (72, 72)}, {"dpi": (96, 96)}])
def test_a_placeholder_resolution_is_no_resolution(tmp_path, name, options):
    assert only_page(saved(tmp_path, Image.fromarray(CARD), name, **options)).dpi is None


def test_exif_resolution_counts_for_a_scanner_but_not_for_a_camera(tmp_path):
    exif = Image.Exif()
    exif.update({Base.XResolution: 300, Base.YResolution: 600, Base.ResolutionUnit: 2})
    assert only_page(saved(tmp_path, Image.fromarray(CARD), "scan.jpg", exif=exif)).dpi == (300, 600)
    exif.get_ifd(IFD.Exif).update({Base.FocalLength: 35, Base.FNumber: 4})
    assert only_page(saved(tmp_path, Image.fromarray(CARD), "photo.jpg", exif=exif)).dpi is None


def three_pages(tmp_path):
    first, second, third = (Image.fromarray(np.rot90(CARD, turns)) for turns in range(3))
    second.encoderinfo = {"dpi": (200, 200)}
    return saved(tmp_path, first, "a.tif", save_all=True, append_images=[second, third], dpi=(300, 300))


def test_a_tiff_gives_a_card_a_page(tmp_path):
    pages = list(read_pages(three_pages(tmp_path)))
    assert [(page.number, page.dpi[0]) for page in pages] == [(1, 300), (2, 200), (3, 300)]
    for turns, page in enumerate(pages):
        assert_is_card(page.grey, np.rot90(CARD, turns))


def pages_and_refusals(path):
    refused = []
    return list(read_pages(path, lambda number, cause: refused.append(number))), refused


def test_a_tiff_cut_short_in_a_later_page_keeps_its_first(tmp_path):
    path = three_pages(tmp_path)
    whole = path.read_bytes()
    for length in range(1800, len(whole) - 40, 37):
        path.write_bytes(whole[:length])
        pages, refused = pages_and_refusals(path)
        assert_is_card(pages[0].grey)
        assert refused[0] == len(pages) + 1, length


def three_small_pages(path, mode="L", **options):
    """All of one size, so that Pillow decodes each into the last one's memory."""
    pages = [Image.fromarray(CARD[top : top + 12, 4:16]).convert(mode) for top in (0, 6, 34)]
    pages[0].save(path, save_all=True, append_images=pages[1:], dpi=(300, 300), **options)
    good = list(read_pages(path))
    assert len({page.grey.tobytes() for page in good}) == 3
    return path.read_bytes(), good


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"big_tiff": True},
        {"compression": "tiff_lzw", "strip_size": 48},
        {"compression": "group4", "mode": "1"},
    ],
    ids=["plain", "big", "strips", "fax"],
)
def test_a_tiff_cut_short_anywhere_gives_true_pages_and_loses_none_in_silence(tmp_path, options):
    path = tmp_path / "a.tif"
    whole, good = three_small_pages(path, **options)
    pages = []
    for length in range(1, len(whole), 3):
        path.write_bytes(whole[:length])
        try:
            pages, refused = pages_and_refusals(path)
        except InputError:
            assert not pages, length  # A shorter file gave no page either.
            continue
        assert len(pages) == 3 or refused[0] == len(pages) + 1, length
        for page, true in zip(pages, good, strict=False):
            assert page.dpi == true.dpi, length
            assert np.array_equal(page.grey, true.grey), length
    assert len(pages) >= 2


def second_pages_entry(whole, tag):
    entry = struct.pack("<HHI", tag, 3, 1)
    return whole.index(entry, whole.index(entry) + 1)


def test_a_tiff_that_turns_to_zeros_in_a_pages_tags_is_refused_from_there(tmp_path):
    path = tmp_path / "a.tif"
    whole, _ = three_small_pages(path, compression="tiff_lzw")
    path.write_bytes(whole[: second_pages_entry(whole, Base.PhotometricInterpretation)].ljust(len(whole), b"\0"))
    pages, refused = pages_and_refusals(path)
    assert ([page.number for page in pages], refused) == ([1], [2])


def test_a_tiffs_pages_after_one_that_cannot_be_decoded_are_read(tmp_path):
    path = tmp_path / "a.tif"
    whole, good = three_small_pages(path)
    at = second_pages_entry(whole, Base.Compression) + 8
    path.write_bytes(whole[:at] + b"\xff\xff" + whole[at + 2 :])
    pages, refused = pages_and_refusals(path)
    assert ([page.number for page in pages], refused) == ([1, 3], [2])
    assert np.array_equal(pages[1].grey, good[2].grey)


def test_a_tiffs_thumbnail_is_no_card(tmp_path):
    thumbnail = Image.fromarray(CARD[::4, ::4])
    thumbnail.encoderinfo = {"tiffinfo": {Base.NewSubfileType: 1}}
    assert_is_card(
        only_page(saved(tmp_path, Image.fromarray(CARD), "a.tif", save_all=True, append_images=[thumbnail])).grey
    )


def noisy_jpeg():
    buffer = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (200, 120), np.uint8)).save(buffer, "JPEG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"file,island\n", "not a JPEG"),
        (noisy_jpeg()[:5000], "cut short"),
        (noisy_jpeg()[:5000] + b"\xff\xd9", "cut short"),
        (noisy_jpeg()[:5000] + bytes(9000), "cut short"),
    ],
    ids=["empty", "text", "cut", "cut and closed", "cut and padded"],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(read_pages(tmp_path / "a.jpg"))


@pytest.mark.parametrize("size", [(13_100, 13_100), (100_000, 100_000), (10, 70_000)])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, size):
    png = bytearray(saved(tmp_path, Image.fromarray(CARD), "a.png").read_bytes())
    png[16:24] = struct.pack(">II", *size)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(InputError, match="past the limit"):
        only_page(tmp_path / "a.png")


def test_too_many_pages_are_refused(tmp_path):
    pages = LIMITS.pages + 1
    tags = {256: 1, 257: 1, 258: 8, 262: 1, 273: 0, 279: 1}
    entries = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, v) for tag, v in tags.items())
    links = [8 + (len(entries) + 4) * page for page in range(1, pages)] + [0]
    (tmp_path / "a.tif").write_bytes(b"II*\0\x08\0\0\0" + b"".join(entries + struct.pack("<I", at) for at in links))
    with pytest.raises(InputError, match="more than 2,000 pages"):
        only_page(tmp_path / "a.tif")


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.bmp", "a.pdf"])
def test_damaged_bytes_give_pages_or_a_refusal(tmp_path, name):
    path = saved(tmp_path, Image.fromarray(CARD), name, dpi=(300, 300))
    whole, random = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(1)
    for _ in range(40):
        damaged = whole.copy()
        damaged[random.integers(0, min(len(whole), 400), 3)] = random.integers(0, 256, 3)
        path.write_bytes(damaged.tobytes())
        try:
            assert all(page.grey.ndim == 2 and page.grey.size for page in read_pages(path))
        except InputError as error:
            assert str(error)
