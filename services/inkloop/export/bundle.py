"""A ZIP of images, with an XML file for each.

Transkribus looks for `page/NAME.xml` or `alto/NAME.xml` beside `NAME.jpg`. eScriptorium ignores folders, but goes
through a ZIP in order, and must have seen an image before the XML that names it.
"""

from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from inkloop.export.edition import Edition
from inkloop.export.markup import DECLARATION
from inkloop.v1.verify_pb2 import Page


def write(path: Path, edition: Edition, folder: str, describe: Callable[[Edition, Page], str]) -> None:
    with ZipFile(path, "w") as bundle:
        for page in edition.pages:
            name = edition.image_name(page)
            if page.image_hash and (jpeg := edition.image(page)):
                bundle.writestr(name, jpeg)
            xml = DECLARATION + describe(edition, page)
            bundle.writestr(f"{folder}/{Path(name).stem}.xml", xml, ZIP_DEFLATED, compresslevel=1)
