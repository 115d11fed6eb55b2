import hashlib
import struct
import zlib
from io import BytesIO

import numpy as np
import psutil
import pypdfium2 as pdfium
import pytest
from PIL import ExifTags, Image, ImageDraw

from inkloop.core.errors import BadInput, TooLarge
from inkloop.ingest.render import count_pages, release, render_page

RED, WHITE = (200, 30, 30), (255, 255, 255)


@pytest.fixture
def render(tmp_path):
    def render(data, kind, index=0, threshold=6):
        release()
        (tmp_path / "file").write_bytes(data)
        return render_page(str(tmp_path / "file"), kind, index, threshold)

    yield render
    release()


def marked(size=(300, 400)):
    """White, with its top left quarter red."""
    image = Image.new("RGB", size, WHITE)
    image.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return image


def encoded(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def shows(page, colour, x=0.25, y=0.25):
    master = Image.open(BytesIO(page.master), formats=["JPEG"])
    assert master.size == (page.width, page.height)
    assert master.mode in ("RGB", "L")
    assert ExifTags.Base.Orientation not in master.getexif()
    return np.allclose(master.convert("RGB").getpixel((int(page.width * x), int(page.height * y))), colour, atol=12)


def stream(data, entries=""):
    return f"<< {entries} /Length {len(data)} >>\nstream\n".encode() + data + b"\nendstream"


def pdf(content="150 0 0 200 0 0 cm /Scan Do", page="", scan="", catalog="", trailer="", size=(300, 400), extra="null"):
    """One page of 150 by 200 points. Object 5 is a JPEG of `marked`, and object 6 is `extra`."""
    image = f"/Subtype /Image /Width {size[0]} /Height {size[1]} /ColorSpace /DeviceRGB /BitsPerComponent 8"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 150 200] /Contents 4 0 R {page}"
        " /Resources << /XObject << /Scan 5 0 R /Extra 6 0 R >> >> >>",
        stream(content.encode()),
        stream(encoded(marked(), "jpeg"), f"{image} /Filter /DCTDecode {scan}"),
        extra,
    ]
    file, table = b"%PDF-1.7\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body if isinstance(body, bytes) else body.encode())
    return file + f"{table}trailer\n<< /Size 7 /Root 1 0 R {trailer} >>\nstartxref\n{len(file)}\n%%EOF\n".encode()


def test_an_ordinary_jpeg_keeps_its_bytes(render):
    jpeg = encoded(marked(), "jpeg")
    page = render(jpeg, "jpeg")
    assert (page.master, page.sha256, page.blank) == (jpeg, hashlib.sha256(jpeg).hexdigest(), False)
    assert Image.open(BytesIO(page.thumbnail), formats=["JPEG"]).size == (192, 256)


@pytest.mark.parametrize("kind", ["jpeg", "png"])
@pytest.mark.parametrize(("orientation", "stored"), [(6, Image.Transpose.ROTATE_90), (5, Image.Transpose.TRANSPOSE)])
def test_exif_orientation_is_applied(render, kind, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    page = render(encoded(marked().transpose(stored), kind, exif=exif), kind)
    assert (page.width, page.height) == (300, 400)
    assert shows(page, RED)


@pytest.mark.parametrize(
    ("image", "kind", "options", "colour"),
    [
        (marked().quantize(), "png", {}, RED),
        (marked().convert("CMYK"), "jpeg", {}, RED),
        (marked().convert("CMYK"), "jpeg", {"icc_profile": b"broken"}, RED),
        (Image.new("1", (9, 9), 1), "png", {}, WHITE),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "png", {}, WHITE),
        (Image.new("LA", (9, 9), (0, 128)), "png", {}, (127, 127, 127)),
        (Image.new("P", (9, 9), 0), "png", {"transparency": 0}, WHITE),
        (Image.new("I;16", (9, 9), 100 * 257), "png", {}, (100, 100, 100)),
        (Image.new("I;16", (9, 9), 300), "png", {"transparency": 300}, WHITE),
    ],
)
def test_every_colour_mode_comes_out_right(render, image, kind, options, colour):
    assert shows(render(encoded(image, kind, **options), kind), colour)


@pytest.mark.parametrize("kind", ["jpeg", "png", "pdf"])
def test_a_huge_page_is_scaled_down(render, kind):
    page = render(encoded(marked((12_000, 120)), kind), kind)
    assert (page.width, page.height) == (5000, 50)
    assert shows(page, RED)


def test_too_many_pixels_are_refused_from_the_header_alone(render):
    png = encoded(marked(), "png")
    header = b"IHDR" + struct.pack("!II", 20_000, 20_000) + png[24:29]
    with pytest.raises(TooLarge, match="300 megapixels"):
        render(png[:12] + header + struct.pack("!I", zlib.crc32(header)) + png[33:], "png")
    with pytest.raises(TooLarge, match="300 megapixels"):
        render(pdf(size=(20_000, 20_000)), "pdf")


@pytest.mark.parametrize("kind", ["jpeg", "png", "pdf"])
@pytest.mark.parametrize(("share", "reason"), [(0, "empty"), (0.01, "cut short"), (0.8, "cut short")])
def test_a_truncated_file_is_refused(render, tmp_path, kind, share, reason):
    data = encoded(marked(), kind)
    with pytest.raises(BadInput, match=reason) as refusal:
        render(data[: int(len(data) * share)], kind)
    assert str(tmp_path) not in str(refusal.value)


def test_a_password_is_named_as_the_problem(render):
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"
    with pytest.raises(BadInput, match="password"):
        render(pdf(trailer="/Encrypt 6 0 R /ID [<01> <01>]", extra=lock), "pdf")


def test_a_page_out_of_range_is_refused(render):
    with pytest.raises(BadInput, match="no page 2"):
        render(pdf(), "pdf", index=1)


def test_a_pdf_page_that_is_one_jpeg_keeps_its_bytes(render):
    assert render(pdf(), "pdf").master == encoded(marked(), "jpeg")


@pytest.mark.parametrize(
    ("parts", "size", "colour", "place"),
    [
        ({"page": "/Rotate 90"}, (400, 300), RED, (0.75, 0.25)),
        ({"page": "/CropBox [0 100 75 200]"}, (150, 200), RED, (0.9, 0.9)),
        ({"scan": "/Decode [1 0 1 0 1 0]"}, (300, 400), (0, 0, 0), (0.75, 0.75)),
        ({"content": "0 0 150 90 re W n 150 0 0 200 0 0 cm /Scan Do"}, (300, 400), WHITE, (0.25, 0.25)),
        ({"content": "-150 0 0 200 150 0 cm /Scan Do"}, (300, 400), RED, (0.75, 0.25)),
        ({"content": "q 150 0 0 200 0 0 cm /Scan Do Q 0 0 30 40 re f"}, (625, 833), (0, 0, 0), (0.1, 0.9)),
        ({"content": "0 0 30 40 re f"}, (625, 833), (0, 0, 0), (0.1, 0.9)),
    ],
    ids=["rotated", "cropped", "inverted", "clipped", "mirrored", "drawn on", "no scan"],
)
def test_a_pdf_page_is_what_a_viewer_shows(render, parts, size, colour, place):
    page = render(pdf(**parts), "pdf")
    assert (page.width, page.height) == size
    assert shows(page, colour, *place)


def test_a_scan_inside_a_scaled_form_keeps_its_resolution(render):
    form = stream(b"15 0 0 20 0 0 cm /Scan Do", "/Subtype /Form /BBox [0 0 15 20]")
    page = render(pdf(content="10 0 0 10 0 0 cm /Extra Do", extra=form), "pdf")
    assert (page.width, page.height) == (300, 400)


def test_form_fields_are_shown(render):
    field = "<< /Subtype /Widget /FT /Tx /T (name) /V (Filled in) /F 4 /Rect [10 90 140 110] /DA (/Helv 12 Tf 0 g) >>"
    form = pdf(content="", page="/Annots [6 0 R]", catalog="/AcroForm << /Fields [6 0 R] >>", extra=field)
    assert render(pdf(content=""), "pdf").blank
    assert not render(form, "pdf").blank


def test_a_long_pdf_comes_in_order_and_is_released(tmp_path):
    document, path = pdfium.PdfDocument.new(), tmp_path / "long.pdf"
    for number in range(1, 31):
        document.new_page(6 * number, 6).close()
    document.save(path)
    document.close()
    pages = [render_page(str(path), "pdf", index, 6) for index in range(count_pages(str(path), "pdf"))]
    assert [page.width for page in pages] == [25 * number for number in range(1, 31)]
    release()
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


def paper(tint):
    noise = np.random.default_rng(0).normal(0, 3, (1403, 1001, 1))
    return Image.fromarray((noise + tint).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("tint", [WHITE, (225, 210, 170)])
def test_clean_paper_is_blank_unless_the_check_is_off(render, tint):
    jpeg = encoded(paper(tint), "jpeg", quality=90)
    assert render(jpeg, "jpeg").blank
    assert not render(jpeg, "jpeg", threshold=0).blank


@pytest.mark.parametrize("place", [(500, 700), (975, 1385)])
def test_one_faint_word_is_not_blank(render, place):
    page = paper((225, 210, 170))
    ImageDraw.Draw(page).text(place, "fog", fill=(190, 175, 140), font_size=18)
    assert not render(encoded(page, "jpeg", quality=90), "jpeg").blank
