"""Goes through a batch of files in order, and yields what comes of each. `split` commits that."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace

from inkloop.core import files, limits
from inkloop.core.errors import BadInput, TooLarge
from inkloop.core.imported import ImportedPage
from inkloop.core.page_image import PageImage
from inkloop.core.states import Transcriptions
from inkloop.core.text.typed import page_text
from inkloop.ingest import archive, containers, render, transcriptions
from inkloop.ingest.sources import UNREADABLE, LocalFile, SourceFiles, storage_present
from inkloop.store.store import Store
from inkloop.store.tables import Source
from inkloop.tasks.tasks import Claim

SINGLE_PAGE_KINDS = ("jpeg", "png")


@dataclass(frozen=True)
class Split:
    """A file's next page: its image, or why it has none."""

    source: Source
    pages_in_file: int
    image: PageImage | None = None
    failure: str = ""
    text: ImportedPage | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Closed:
    """A file that gives no page of its own."""

    source: Source
    left_out: str = ""


Outcome = Split | Closed


@dataclass(frozen=True)
class Unpacking:
    store: Store
    claim: Claim
    blank_threshold: float

    async def outcomes(self, source_files: SourceFiles, sources: Sequence[Source]) -> AsyncIterator[Outcome]:
        beside: dict[str | None, list[Source]] = defaultdict(list)
        for source in sorted(
            sources, key=lambda source: files.ending(source.name) != ".xml"
        ):  # XML has the lines' places
            beside[source.beside_id].append(source)
        has_scans = any(files.ending(source.name) in files.ENDINGS for source in sources)

        for source in (source for source in sources if not source.finished):
            is_scan = files.ending(source.name) not in files.TEXT_ENDINGS  # until its content says otherwise
            try:
                password = source_files.password(source)
                local = await source_files.fetch(source, password)
                is_scan = local.kind not in (None, *files.CONTAINERS)
                if is_scan:
                    found = self._pages(source_files, source, local, password, beside[source.id])
                elif source.beside_id:
                    yield Closed(source)  # its scan reads it
                    continue
                else:
                    _check_container(source, local, beside_scans=has_scans)
                    found = self._contents(source_files, source, local, password)
                async for outcome in found:
                    yield outcome
            except UNREADABLE as error:
                yield _unusable(source, str(error), is_scan=is_scan)
                for transcription in beside[source.id]:
                    yield Closed(transcription, "its scan cannot be opened.")
            finally:
                source_files.discard(source)

    async def _contents(
        self, source_files: SourceFiles, container: Source, local: LocalFile, password: str
    ) -> AsyncIterator[Outcome]:
        inside = await containers.contents(self.store, self.claim, source_files, container, local, password)
        async for outcome in self.outcomes(
            replace(source_files, archive=local.path if local.kind == "zip" else None), inside
        ):
            yield outcome
        await source_files.in_child(archive.release)
        yield Closed(container)

    async def _pages(
        self, source_files: SourceFiles, source: Source, local: LocalFile, password: str, beside: Sequence[Source]
    ) -> AsyncIterator[Outcome]:
        path, kind, single = str(local.path), local.kind or "", local.kind in SINGLE_PAGE_KINDS
        pages = 1 if single else await source_files.in_child(render.count_pages, path, kind, password)
        texts: list[ImportedPage] = []
        for transcription in beside:
            try:
                texts = await self._transcription(source_files, transcription, pages, already=bool(texts)) or texts
            except UNREADABLE as error:
                yield Closed(transcription, str(error))
            source_files.discard(transcription)

        for index in range(source.pages_split, pages):
            page = Split(source, pages, text=texts[index] if texts else None)
            try:
                image = await source_files.in_child(
                    render.render_page, path, kind, index, self.blank_threshold, password
                )
            except UNREADABLE as error:
                place = f"{source.name}, page {index + 1}" if pages > 1 else source.name
                yield replace(page, failure=f"{place}: {error}")
            else:
                yield replace(page, image=image)
        if not single:
            await source_files.in_child(render.release)

    async def _transcription(
        self, source_files: SourceFiles, source: Source, pages: int, *, already: bool
    ) -> list[ImportedPage]:
        local = await source_files.fetch(source, source_files.password(source))
        if local.kind not in (None, "iiif"):
            return []  # a scan with an odd name, which has a turn of its own
        if self.claim.document.transcriptions == Transcriptions.IGNORE:
            raise BadInput("transcriptions were to be ignored.")
        if not local.head:
            raise BadInput("the file is empty.")
        if already:
            raise BadInput("another transcription of the same scan was taken.")
        with storage_present(source_files.blobs):
            if local.path.stat().st_size > limits.TRANSCRIPTION_BYTES:
                raise TooLarge(f"a transcription has at most {limits.TRANSCRIPTION_BYTES // 10**6} MB.")
            content = await asyncio.to_thread(local.path.read_bytes)
        found: list[ImportedPage] = await source_files.in_child(
            transcriptions.parse, content, files.ending(source.name) == ".xml"
        )
        if len(found) != pages:
            raise BadInput(f"it has {len(found)} pages and its scan has {pages}. Divide the pages with form feeds.")
        for page in found:
            page_text(page.text)
        return found


def _check_container(source: Source, local: LocalFile, *, beside_scans: bool) -> None:
    if local.kind is None or source.container_id:
        raise BadInput(files.why_no_scan(source.name, local.head))
    if local.kind == "iiif" and beside_scans and not source.url:  # it most likely describes those
        raise BadInput("it is not a scan. A IIIF manifest is followed only when it is added by itself.")


def _unusable(source: Source, reason: str, *, is_scan: bool) -> Outcome:
    """A damaged scan keeps its place, as a failed page."""
    if is_scan or files.ending(source.name) in files.SCAN_ENDINGS:
        return Split(source, source.pages_split + 1, failure=f"{source.name}: {reason}")
    return Closed(source, reason)
