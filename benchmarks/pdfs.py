"""PDFs of a corpus's pages, as scanners and word processors make them. They are written a page at a time."""

import io
import zlib
from collections.abc import Callable, Iterable
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from PIL import Image, TiffImagePlugin

from benchmarks.corpus import Page

SCAN_DPI = 300


class Sheet(NamedTuple):
    points: tuple[float, float]
    drawing: bytes
    image_entries: str = ""
    image: bytes = b""


def jpeg(page: Page) -> Sheet:
    with Image.open(page.image) as image:
        return _scan(image, "/DCTDecode", page.image.read_bytes())


def bilevel(page: Page) -> Sheet:
    with Image.open(page.image) as image:
        bits, file = image.convert("L").convert("1", dither=Image.Dither.NONE), io.BytesIO()
    bits.save(file, "TIFF", compression="group4", strip_size=2**30)
    tags = TiffImagePlugin.TiffImageFile(io.BytesIO(file.getvalue())).tag_v2
    strip = file.getvalue()[tags[TiffImagePlugin.STRIPOFFSETS][0] :][: tags[TiffImagePlugin.STRIPBYTECOUNTS][0]]
    return _scan(bits, f"/CCITTFaxDecode /DecodeParms << /K -1 /BlackIs1 true /Columns {bits.width} >>", strip)


def jpeg2000(page: Page) -> Sheet:
    with Image.open(page.image) as image:
        file = io.BytesIO()
        image.save(file, "JPEG2000", quality_layers=[20], irreversible=True, mct=int(image.mode == "RGB"))
        return _scan(image, "/JPXDecode", file.getvalue())


def vector(page: Page) -> Sheet:
    """A4, full of the page's text."""
    text = "".join(islice(cycle(" ".join(page.truth.split()) + " "), 55 * 95)).encode("cp1252", "replace")
    lines = "".join(f"<{text[start : start + 95].hex()}> ' " for start in range(0, len(text), 95))
    return Sheet((595, 842), f"BT /Type 11 Tf 13 TL 70 780 Td {lines} ET".encode())


KINDS: dict[str, Callable[[Page], Sheet]] = {"JPEG": jpeg, "Bilevel": bilevel, "JPEG 2000": jpeg2000, "Vector": vector}


def write(path: Path, sheets: Iterable[Sheet], pages: int) -> None:
    """The sheets come round again as needed. A comment in each JPEG keeps it from being stored only once."""
    offsets = []
    with path.open("wb") as file:

        def add(entries: str, stream: bytes | None = None) -> None:
            offsets.append(file.tell())
            file.write(f"{len(offsets)} 0 obj\n<< {entries} ".encode())
            file.write(b">>" if stream is None else b"/Length %d >>\nstream\n%b\nendstream" % (len(stream), stream))
            file.write(b"\nendobj\n")

        file.write(b"%PDF-1.7\n")
        add("/Type /Catalog /Pages 2 0 R")
        add(f"/Type /Pages /Count {pages} /Kids [{' '.join(f'{4 + 3 * index} 0 R' for index in range(pages))}]")
        add("/Type /Font /Subtype /Type1 /BaseFont /Times-Roman /Encoding /WinAnsiEncoding")
        for index, (points, drawing, image_entries, image) in enumerate(islice(cycle(sheets), pages)):
            if image.startswith(b"\xff\xd8"):
                image = image[:-2] + b"\xff\xfe\0\6" + index.to_bytes(4) + image[-2:]
            add(
                f"/Type /Page /Parent 2 0 R /MediaBox [0 0 {points[0]} {points[1]}] /Contents {5 + 3 * index} 0 R"
                f" /Resources << /Font << /Type 3 0 R >> /XObject << /Scan {6 + 3 * index} 0 R >> >>"
            )
            add("/Filter /FlateDecode", zlib.compress(drawing))
            add(image_entries, image)
        start, size = file.tell(), len(offsets) + 1
        table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
        file.write(f"xref\n0 {size}\n0000000000 65535 f \n{table}".encode())
        file.write(f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n".encode())


def _scan(image: Image.Image, decoder: str, data: bytes) -> Sheet:
    width, height = (round(side * 72 / SCAN_DPI, 2) for side in image.size)
    entries = (
        f"/Subtype /Image /Width {image.width} /Height {image.height} /BitsPerComponent {1 if image.mode == '1' else 8}"
        f" /ColorSpace {'/DeviceRGB' if image.mode == 'RGB' else '/DeviceGray'} /Filter {decoder}"
    )
    return Sheet((width, height), f"{width} 0 0 {height} 0 0 cm /Scan Do".encode(), entries, data)
