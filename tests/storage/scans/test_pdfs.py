import io
import zlib

import numpy as np
import pytest
from PIL import Image

from ichnos.storage.errors import InputError
from ichnos.storage.scans import LIMITS, read_pages
from ichnos.storage.scans.pdfs import PdfFile

SCAN = np.random.default_rng(0).integers(0, 256, (100, 50), np.uint8)  # Any resampling would show.
AT_300_DPI = "12 0 0 24 0 0"


def stream(entries, data):
    return f"<< {entries} /Length {len(data)} >>\nstream\n".encode() + data + b"\nendstream"


def picture(pixels=SCAN, kind="/ColorSpace /DeviceGray /BitsPerComponent 8", data=None, coding="FlateDecode"):
    size = f"/Width {pixels.shape[1]} /Height {pixels.shape[0]}"
    return stream(f"/Subtype /Image {size} {kind} /Filter /{coding}", data or zlib.compress(pixels.tobytes()))


def pdf(tmp_path, drawing, *things, page="/MediaBox [0 0 12 24]", pages=1):
    """A PDF written from its specification. ``drawing`` knows the things as /X4, /X5 and so on."""
    known = " ".join(f"/X{n} {n} 0 R" for n in range(4, 4 + len(things)))
    first = 4 + len(things)
    kids = " ".join(f"{n} 0 R" for n in range(first, first + pages))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {pages} >>".encode(),
        stream("", drawing.encode()),
        *things,
        *[f"<< /Type /Page /Parent 2 0 R {page} /Contents 3 0 R /Resources << /XObject << {known} >> >> >>".encode()]
        * pages,
    ]
    body, offsets = b"%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n".encode() + content + b"\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer << /Size {size} /Root 1 0 R >>\n"
    end += f"startxref\n{len(body)}\n%%EOF"
    (tmp_path / "a.pdf").write_bytes(body + end.encode())
    return tmp_path / "a.pdf"


def test_each_page_gives_its_pictures_own_pixels_and_true_resolution(tmp_path):
    path = pdf(tmp_path, "12 0 0 12 30.3 40.7 cm /X4 Do", picture(), page="/MediaBox [0 0 595 842]", pages=2)
    pages = list(read_pages(path))
    assert [(page.number, page.dpi) for page in pages] == [(1, (300, 600)), (2, (300, 600))]
    assert np.array_equal(pages[1].grey, SCAN)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        (AT_300_DPI, SCAN),
        ("12 0 0 -24 0 24", SCAN[::-1]),
        ("0 12 -24 0 24 0", np.rot90(SCAN)),
        ("0 -12 24 0 0 12", np.rot90(SCAN, -1)),
    ],
)
def test_the_picture_is_as_the_page_shows_it(tmp_path, rotation, matrix, shown):
    (page,) = read_pages(
        pdf(tmp_path, f"{matrix} cm /X4 Do", picture(), page=f"/MediaBox [0 0 24 24] /Rotate {rotation}")
    )
    assert np.array_equal(page.grey, np.rot90(shown, -rotation // 90))


def test_a_picture_inside_a_scaled_form_has_the_resolution_that_it_is_shown_at(tmp_path):
    form = stream(
        "/Subtype /Form /BBox [0 0 12 24] /Resources << /XObject << /P 4 0 R >> >>", b"12 0 0 24 0 0 cm /P Do"
    )
    (page,) = read_pages(pdf(tmp_path, "0.5 0 0 0.5 0 0 cm /X5 Do", picture(), form))
    assert page.dpi == (600, 600)


def test_a_scan_stored_in_strips_is_put_together(tmp_path):
    card = np.kron(SCAN[:10, :5], np.ones((10, 10), np.uint8))
    drawing = "q 12 0 0 12 0 12 cm /X4 Do Q 12 0 0 12 0 0 cm /X5 Do"
    (page,) = read_pages(pdf(tmp_path, drawing, picture(card[:50]), picture(card[50:])))
    assert page.dpi == (300, 300)
    assert np.array_equal(page.grey[5:100:10, 5:50:10], SCAN[:10, :5])


def test_a_cropped_page_shows_only_what_is_left(tmp_path):
    path = pdf(tmp_path, f"{AT_300_DPI} cm /X4 Do", picture(), page="/MediaBox [0 0 12 24] /CropBox [0 12 12 24]")
    assert next(read_pages(path)).grey.shape == pytest.approx((50, 50), abs=1)


@pytest.mark.parametrize("kind", ["/ColorSpace /DeviceGray /BitsPerComponent 1", "/ImageMask true"])
def test_one_bit_pictures_keep_ink_dark(tmp_path, kind):
    paper = np.ones((100, 50), bool)
    paper[:30] = False
    thing = picture(paper, kind, zlib.compress(np.packbits(paper, axis=1).tobytes()))
    (page,) = read_pages(pdf(tmp_path, f"{AT_300_DPI} cm /X4 Do", thing))
    assert (page.grey[10, 25], page.grey[70, 25]) == (0, 255)


def test_a_page_of_one_point_to_a_pixel_has_no_resolution(tmp_path):
    Image.fromarray(SCAN).save(tmp_path / "a.pdf")
    assert next(read_pages(tmp_path / "a.pdf")).dpi is None


def jpeg():
    buffer = io.BytesIO()
    Image.fromarray(SCAN).save(buffer, "JPEG")
    return buffer.getvalue()


def test_a_wrapped_jpeg_reads_as_the_jpeg_alone(tmp_path):
    (page,) = read_pages(pdf(tmp_path, f"{AT_300_DPI} cm /X4 Do", picture(data=jpeg(), coding="DCTDecode")))
    assert np.array_equal(page.grey, Image.open(io.BytesIO(jpeg())))


@pytest.mark.parametrize(
    "thing",
    [picture(data=jpeg()[:1200], coding="DCTDecode"), picture(data=zlib.compress(SCAN.tobytes())[:3500])],
    ids=["JPEG", "Flate"],
)
def test_a_picture_cut_short_is_refused_and_not_padded_with_paper(tmp_path, thing):
    with pytest.raises(InputError, match="cut short"):
        list(read_pages(pdf(tmp_path, f"{AT_300_DPI} cm /X4 Do", thing)))


def test_a_pdf_cut_short_in_a_page_added_later_does_not_pass_for_its_earlier_self(tmp_path):
    path = tmp_path / "a.pdf"
    Image.fromarray(SCAN).save(path, resolution=300)
    earlier = path.stat().st_size
    Image.fromarray(SCAN).save(path, resolution=300, append=True)
    whole = path.read_bytes()
    path.write_bytes(whole + bytes(5000))
    assert len(list(read_pages(path))) == 2
    for length in range(earlier + 100, whole.rindex(b"%%EOF"), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short"):
            list(read_pages(path))


def test_a_pdf_whose_end_cannot_be_read_is_refused(tmp_path):
    with pytest.raises(InputError, match="copy or scan it again"):
        PdfFile(tmp_path / "gone.pdf")


def test_a_page_that_lost_its_picture_is_not_a_blank_card(tmp_path):
    refused = []
    assert not list(read_pages(pdf(tmp_path, "/X9 Do", pages=2), lambda *why: refused.append(why)))
    assert [number for number, _ in refused] == [1, 2]


def test_limits(tmp_path):
    with pytest.raises(InputError, match="past the limit"):
        list(read_pages(pdf(tmp_path, "0 0 9 9 re f", page="/MediaBox [0 0 14000 14000]")))
    with pytest.raises(InputError, match="past the limit"):
        list(read_pages(pdf(tmp_path, "/X4 Do", picture(np.broadcast_to(0, (20_000, 20_000)), data=b"x"))))
    with pytest.raises(InputError, match="more than 2,000 pages"):
        list(read_pages(pdf(tmp_path, "", pages=LIMITS.pages + 1)))
