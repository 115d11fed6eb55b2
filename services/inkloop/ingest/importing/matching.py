"""Finds the scans, among those that a document already has, which a transcription is of."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import files
from inkloop.core.errors import BadInput
from inkloop.core.imported import ImportedPage
from inkloop.store.tables import Document, Page, Source

# How programs name the images that they make of a PDF's pages: `will.pdf_page_3`, `will-03`, `0003_will_p003`, `0003`.
PAGE_OF_FILE = re.compile(r"(?:(?P<file>.*?)(?:\.pdf|\.tiff?)?[ _-]+)??(?:page[ _-]?|p)?(?P<number>[0-9]{1,5})")


class Target(NamedTuple):
    row_id: str  # a row of `pages` that was made of the scan
    image_hash: str = ""  # of the image that came with the transcription


@dataclass
class File:
    name: str
    pages: int
    scans: dict[int, Target] = field(default_factory=dict)  # by their index in it
    is_in_use: bool = False  # or else its scans have all been replaced


@dataclass(frozen=True)
class EarlierFiles:
    by_stem: dict[str, list[File]]
    by_image: dict[str, list[str]]  # the ids of the pages that have it now

    @classmethod
    async def of(cls, session: AsyncSession, document: Document) -> "EarlierFiles":
        """Without those of the batch that is being split."""
        rows = select(Page, Source.pages).outerjoin(Source, Source.id == Page.source_id).order_by(Page.serial)
        rows = rows.where(Page.document_id == document.id, Source.batch.is_distinct_from(document.batches - 1))
        found: dict[str, File] = {}
        by_image = defaultdict(list)
        serials: dict[str, dict[int, int]] = defaultdict(dict)  # an earlier release's pages know only their order
        for page, count in await session.execute(rows):
            file = found.setdefault(page.source_id or page.source_name, File(page.source_name, count or 0))
            if (index := page.source_index) is None:
                index = serials[file.name].setdefault(page.serial, len(serials[file.name]))
            file.pages, file.is_in_use = max(file.pages, index + 1), file.is_in_use or page.number > 0
            if page.number > 0 or page.scan_of:
                file.scans[index] = Target(page.id)
            if page.number > 0 and page.image_hash:
                by_image[page.image_hash].append(page.id)
        by_stem = defaultdict(list)
        for file in (file for file in found.values() if file.scans):
            by_stem[files.stem(file.name)].append(file)
        return cls(dict(by_stem), dict(by_image))

    def scans_for(self, name: str, texts: Sequence[ImportedPage], image: str) -> list[tuple[Target, ImportedPage]]:
        """By the hash of the image beside it, by the image that each page names, or else by the file's own name."""
        if len(texts) == len(pages := self.by_image.get(image, [])) == 1:
            return [(Target(pages[0], image), texts[0])]
        named = [self._scan(text.image_name, name) if text.image_name else None for text in texts]
        if all(named) and len(set(named)) == len(texts):
            return list(zip(filter(None, named), texts, strict=True))
        if len(texts) == 1 and (scan := self._scan(name, name)):
            return [(scan, texts[0])]
        if file := self._file(files.stem(name), name):
            files.check_transcription(len(texts), file.pages)
            return [(scan, texts[index]) for index, scan in file.scans.items()]
        if len(self.by_stem.get(files.stem(name), ())) > 1:
            raise BadInput("several of the document's scans have its name. Put it in a folder named like its scan's.")
        raise BadInput("no scan has its name, either beside it or in the document.")

    def _scan(self, named: str, path: str) -> Target | None:
        stem = files.stem(named.replace("\\", "/"))
        if stem in self.by_stem:
            file = self._file(stem, path)
            return file.scans.get(0) if file and file.pages == 1 else None
        if not (found := PAGE_OF_FILE.fullmatch(stem)):
            return None
        if found["file"]:
            file = self._file(found["file"], path) or self._file(re.sub(r"^[0-9]+_", "", found["file"]), path)
        else:  # a bare number tells only where there is one file
            file = self._file(next(iter(self.by_stem)), path) if len(self.by_stem) == 1 else None
        return file.scans.get(int(found["number"]) - 1) if file and (file.pages > 1 or found["file"]) else None

    def _file(self, stem: str, path: str) -> File | None:
        """Of several with the name, the one that shares most folders' names with `path`."""
        folders = set(PurePosixPath(path.casefold()).parts[:-1])

        def nearness(file: File) -> tuple[int, bool]:
            return len(folders & set(PurePosixPath(file.name.casefold()).parts[:-1])), file.is_in_use

        found = sorted(self.by_stem.get(stem, ()), key=nearness, reverse=True)
        return found[0] if found and (len(found) == 1 or nearness(found[0]) > nearness(found[1])) else None
