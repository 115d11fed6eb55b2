"""Damaged inputs give a result or one of inkloop's errors. FUZZ_EXAMPLES sets how many each parser gets."""

import os
import zipfile
from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inkloop.core.errors import InkloopError
from inkloop.ingest import archive, render
from tests import scans
from tests.core.parsers import ANYWHERE, PARSERS
from tests.render.files import encoded, marked, pdf

fuzzing = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 30)), suppress_health_check=list(HealthCheck))
BYTES = [b"\0", b"\1", b"\x08", b"\x7f", b"\xff", b"\xff" * 4, b"\0" * 4, b"\xff" * 8, b"9", b"-", b"/"]


@st.composite
def damaged(draw, samples, fragments, keeping_length=False):
    dice, content = draw(st.randoms(use_true_random=True)), draw(st.sampled_from(samples))
    for _ in range(dice.choice([1, 1, 2, 3, 6])):
        at, fragment = dice.randint(0, len(content)), dice.choice(fragments)
        lost = len(fragment) if keeping_length else dice.choice([0, 0, 1, 5, 20])
        content = content[:at] + fragment + content[at + lost :]
    return content[: dice.randint(0, len(content))] if dice.random() < 0.05 else content


@pytest.mark.parametrize("name", PARSERS)
@fuzzing
@given(data=st.data())
def test_a_damaged_text(name, data):
    parser = PARSERS[name]
    parser.attempt(data.draw(damaged(parser.samples, 2 * parser.fragments + ANYWHERE)))


def zipped(method):
    with zipfile.ZipFile(file := BytesIO(), "w", method) as packed:
        for name in ("1.jpg", "ſ/notes"):
            packed.writestr(zipfile.ZipInfo(name), b"\xff\xd8\xff" * 9, method)
    return file.getvalue()


@fuzzing
@given(
    content=damaged([zipped(it) for it in (0, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)], BYTES, True)
)
def test_a_damaged_zip(tmp_path, content):
    (file := tmp_path / "file").write_bytes(content)
    with suppress(InkloopError):
        for entry in archive.entries(str(file), "secret"):
            archive.extract(str(file), entry.index, "secret", str(tmp_path / "entry"))
            assert (tmp_path / "entry").stat().st_size <= entry.size
    archive.release()


SMALL = marked((12, 16))
SCANS = {
    "jpeg": [encoded(SMALL, "jpeg"), encoded(SMALL.convert("CMYK"), "jpeg", progressive=True)],
    "tiff": [
        encoded(
            SMALL.convert(mode), "tiff", save_all=True, append_images=[SMALL.convert(mode)], dpi=(72, 72), **options
        )
        for mode, options in [
            ("1", {"compression": "group4"}),
            ("L", {"compression": "tiff_lzw"}),
            ("1", {"big_tiff": True}),
        ]
    ],
    "jpeg2000": [encoded(SMALL, "jpeg2000")],
    "pdf": [pdf(), scans.locked_pdf("")],
}


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, about the damage
@pytest.mark.parametrize("kind", SCANS)
@fuzzing
@given(data=st.data())
def test_a_damaged_scan(tmp_path, monkeypatch, kind, data):
    monkeypatch.setattr(render.picture, "MAX_MEGAPIXELS", 1)  # a changed size can be slow without being wrong
    (file := tmp_path / "file").write_bytes(data.draw(damaged(SCANS[kind], BYTES, keeping_length=True)))
    with suppress(InkloopError):
        for index in range(render.count_pages(str(file), kind)):
            page = render.render_page(str(file), kind, index, 6)
            assert page.master.startswith(b"\xff\xd8") and page.width and page.height
    render.release()
