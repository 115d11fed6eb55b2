"""A searchable PDF: each page's JPEG as it is, under invisible text."""

from hashlib import sha256
from io import BytesIO
from pathlib import Path

from PIL import Image

from inkloop.export import places
from inkloop.export.edition import Edition, page_name, page_note
from inkloop.export.formats.pdf.font import Font
from inkloop.export.formats.pdf.objects import Objects, string
from inkloop.export.formats.pdf.text import hidden_text
from inkloop.v1.verify_pb2 import Page

LONG_SIDE_POINTS = 842  # as A4, since a scan's true size is not known


def write(path: Path, edition: Edition) -> None:
    with path.open("wb") as file:
        book = Book(Objects(file))
        for page in edition.pages:
            book.add(page, edition.image(page) if page.image_hash else None)
        book.finish(edition)


class Book:
    def __init__(self, objects: Objects) -> None:
        self.objects, self.font, self.tree = objects, Font(objects), objects.reserve()
        self.pages: list[int] = []
        self.labels: list[str] = []
        self.bookmarks: list[str] = []
        self.profiles: dict[bytes, int] = {}

    def add(self, page: Page, jpeg: bytes | None) -> None:
        scale = LONG_SIDE_POINTS / max(places.size_of(page))
        width, height = (max(round(side * scale, 2), 3) for side in places.size_of(page))
        resources, content = f"/Font <</Text {self.font.number} 0 R>>", hidden_text(page, self.font, scale)
        if jpeg:
            resources += f" /XObject <</Scan {self._image(jpeg)} 0 R>>"
            content = f"q {width} 0 0 {height} 0 0 cm /Scan Do Q\n{content}"
        entries = (
            f"/Type /Page /Parent {self.tree} 0 R /MediaBox [0 0 {width} {height}] /Resources <<{resources}>> "
            f"/Contents {self.objects.add_packed(content.encode())} 0 R"
        )
        if not page.verified or not jpeg:  # a note, unlike a stamp, adds nothing to the page's text
            note = page_note(page) if jpeg else f"{page_note(page)}\nThe page has no image. {page.failure}".strip()
            annotation = self.objects.add(
                f"/Type /Annot /Subtype /Text /Name /Note /F 28 /C [1 0.6 0] /Contents {string(note)} "
                f"/Rect [6 {height - 30:.2f} 30 {height - 6:.2f}]"
            )
            entries += f" /Annots [{annotation} 0 R]"
        self.pages.append(self.objects.add(entries))
        self.labels.append(page.label or str(page.number))
        self.bookmarks.append(f"{page_name(page)}: {page_note(page)}")

    def finish(self, edition: Edition) -> None:
        self.font.finish()
        kids = " ".join(f"{page} 0 R" for page in self.pages)
        self.objects.add(f"/Type /Pages /Count {len(self.pages)} /Kids [{kids}]", number=self.tree)
        labels = " ".join(f"{index} <</P {string(label)}>>" for index, label in enumerate(self.labels))
        root = self.objects.add(
            f"/Type /Catalog /Pages {self.tree} 0 R /PageLabels <</Nums [{labels}]>> /Outlines {self._outline()} 0 R"
        )
        subject = "; ".join(f"{name}: {value}" for name, value in edition.facts.items())
        info = f"/Title {string(edition.document.title)} /Subject {string(subject)} /Producer (inkloop)"
        self.objects.finish(root, self.objects.add(info))

    def _image(self, jpeg: bytes) -> int:
        with Image.open(BytesIO(jpeg), formats=["JPEG"]) as image:  # reads only the header
            (width, height), grey, profile = image.size, image.mode == "L", image.info.get("icc_profile")
        colours = "/DeviceGray" if grey else "/DeviceRGB"
        if profile and profile[16:20] == (b"GRAY" if grey else b"RGB "):
            if (key := sha256(profile).digest()) not in self.profiles:
                self.profiles[key] = self.objects.add_packed(profile, f"/N {1 if grey else 3} /Alternate {colours}")
            colours = f"[/ICCBased {self.profiles[key]} 0 R]"
        return self.objects.add(
            f"/Type /XObject /Subtype /Image /Width {width} /Height {height} /ColorSpace {colours} "
            "/BitsPerComponent 8 /Filter /DCTDecode",
            jpeg,
        )

    def _outline(self) -> int:
        outline, items = self.objects.reserve(), [self.objects.reserve() for _ in self.pages]
        for item, page, title in zip(items, self.pages, self.bookmarks, strict=True):
            entries = f"/Title {string(title)} /Parent {outline} 0 R /Dest [{page} 0 R /Fit]"
            entries += f" /Prev {item - 1} 0 R" if item > items[0] else ""
            entries += f" /Next {item + 1} 0 R" if item < items[-1] else ""
            self.objects.add(entries, number=item)
        ends = f" /First {items[0]} 0 R /Last {items[-1]} 0 R /Count {len(items)}" if items else ""
        return self.objects.add(f"/Type /Outlines{ends}", number=outline)
