import hashlib
import struct

import psutil
import pypdfium2 as pdfium
import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher

from inkloop.core.errors import BadInput
from inkloop.ingest.render import count_pages, release, render_page
from tests.render.files import RED, WHITE, encoded, marked, pdf, shows, stream, swapped_profile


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
        ({"content": "q 150 0 0 200 0 0 cm /Scan Do Q 0 0 30 40 re f"}, (1500, 2000), (0, 0, 0), (0.1, 0.9)),
        ({"content": "1 0 0 rg 0 0 30 40 re f"}, (1500, 2000), (255, 0, 0), (0.1, 0.9)),
        ({"content": "0 0 30 40 re f"}, (1500, 2000), (0, 0, 0), (0.1, 0.9)),
    ],
    ids=["rotated", "cropped", "inverted", "clipped", "mirrored", "drawn on", "in colour", "no scan"],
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


def test_a_long_pdf_comes_in_order_and_is_released(tmp_path, monkeypatch):
    monkeypatch.setattr("inkloop.ingest.render.pdf.GROWTH_BYTES", -1)  # opens it again for every page
    document, path = pdfium.PdfDocument.new(), tmp_path / "long.pdf"
    for number in range(1, 31):
        document.new_page(6 * number, 1440).close()
    document.save(path)
    document.close()
    pages = [render_page(str(path), "pdf", index, 6) for index in range(count_pages(str(path), "pdf"))]
    assert [page.width for page in pages] == pytest.approx([number * 50 / 3 for number in range(1, 31)], abs=1)
    release()
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


GREY_MASK = stream(b"\0", "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8")
INVERT = "<< /FunctionType 2 /Domain [0 1] /C0 [1] /C1 [0] /N 1 >>"
WITH_STATE = "/State gs 150 0 0 200 0 0 cm /Scan Do"


@pytest.mark.parametrize(
    ("parts", "colour"),
    [
        ({"scan": "/SMask 6 0 R", "extra": GREY_MASK}, WHITE),
        ({"scan": "/Mask [150 255 0 80 0 80]"}, WHITE),
        ({"scan": "/D#65code [1 0 1 0 1 0]"}, (55, 225, 225)),
        ({"scan": f"/Decode [1 0 1 0 1 0] /Note ({'x' * 3000})"}, (55, 225, 225)),
        ({"scan": "/ColorSpace [/ICCBased 6 0 R]", "extra": stream(swapped_profile(), "/N 3")}, RED[::-1]),
        ({"content": WITH_STATE, "extra": "<< /ca 0.5 >>"}, (227, 142, 142)),
        ({"content": WITH_STATE, "extra": f"<< /TR {INVERT} >>"}, (55, 225, 225)),
    ],
    ids=["soft mask", "colour key", "escaped", "long dictionary", "profile", "alpha", "transfer"],
)
def test_a_jpeg_is_not_kept_where_the_page_changes_its_look(render, parts, colour):
    assert shows(render(pdf(**parts), "pdf"), colour)


def test_a_page_comes_out_the_same_when_its_image_was_used_before(tmp_path):
    (tmp_path / "file").write_bytes(pdf(content="0 0 150 150 re W n 150 0 0 200 0 0 cm /Scan Do"))
    first, second = (render_page(str(tmp_path / "file"), "pdf", 0, 6) for _ in range(2))
    release()
    assert (first.width, first.height) == (300, 400)
    assert first == second


def test_a_page_whose_image_is_broken_fails_and_is_not_called_blank(render):
    jpeg = encoded(marked(), "jpeg")
    with pytest.raises(BadInput, match="page of the PDF is damaged"):
        render(pdf().replace(jpeg, bytes(len(jpeg))), "pdf")


@pytest.mark.parametrize(("style", "label"), [("/S /r /St 4", "iv"), ("/S /D /P (f. )", "f. 1"), ("/S /D", "")])
def test_a_label_is_taken_unless_it_is_the_page_number(render, style, label):
    assert render(pdf(catalog=f"/PageLabels << /Nums [0 << {style} >>] >>"), "pdf").label == label


def locked(password):
    """An empty page under the standard security handler, revision 2."""
    padding = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
    key = hashlib.md5((password.encode() + padding)[:32] + bytes(32) + struct.pack("<i", -4) + b"\1").digest()[:5]
    check = Cipher(ARC4(key), None).encryptor().update(padding)
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'00' * 32}> /U <{check.hex()}> >>"
    return pdf(content="", trailer="/Encrypt 6 0 R /ID [<01> <01>]", extra=lock)


@pytest.mark.parametrize(("password", "given"), [("secret", "secret"), ("", ""), ("", "for another file")])
def test_a_locked_pdf_opens(render, password, given):
    assert render(locked(password), "pdf", password=given).blank


@pytest.mark.parametrize(("given", "reason"), [("", "Give it"), ("guess", "does not open")])
def test_a_missing_password_is_told_from_a_wrong_one_even_after_the_right_one(tmp_path, given, reason):
    (tmp_path / "file").write_bytes(locked("secret"))
    assert count_pages(str(tmp_path / "file"), "pdf", "secret") == 1
    with pytest.raises(BadInput, match=reason) as refusal:
        count_pages(str(tmp_path / "file"), "pdf", given)
    assert "guess" not in str(refusal.value)
