"""Goes through a batch of files in order, and yields what comes of each. `split` commits that."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace

from inkloop.core import files, limits
from inkloop.core.errors import BadInput, TooLarge
from inkloop.core.imported import ImportedPage
from inkloop.core.states import Transcriptions
from inkloop.core.text.typed import page_text
from inkloop.ingest import archive, containers, render, transcriptions
from inkloop.ingest.importing.matching import EarlierFiles, Target
from inkloop.ingest.outcomes import Closed, Outcome, Overlay, Split
from inkloop.ingest.sources import UNREADABLE, LocalFile, SourceFiles, storage_present
from inkloop.store.store import Store
from inkloop.store.tables import Page, Source
from inkloop.tasks.tasks import Claim

SINGLE_PAGE_KINDS = ("jpeg", "png")
ANOTHER_TAKEN = "another transcription of the same scan was taken."


@dataclass
class Unpacking:
    store: Store
    claim: Claim
    blank_threshold: float
    earlier: EarlierFiles | None = None  # once a transcription has needed them
    laid_over: set[Target] = field(default_factory=set)

    async def outcomes(self, source_files: SourceFiles, sources: Sequence[Source]) -> AsyncIterator[Outcome]:
        document = self.claim.document
        beside: dict[str | None, list[Source]] = defaultdict(list)
        for source in _xml_first(sources):
            beside[None if document.only_transcriptions else source.beside_id].append(source)
        has_scans, alone = any(files.ending(source.name) in files.ENDINGS for source in sources), []

        for source in (source for source in sources if not source.finished):
            is_text = files.ending(source.name) in files.TEXT_ENDINGS
            is_scan = not is_text  # until its content says otherwise
            try:
                password = source_files.password(source)
                local = await source_files.fetch(source, password)
                is_scan = local.kind not in (None, *files.CONTAINERS)
                if document.only_transcriptions and (is_scan or files.ending(source.name) in files.SCAN_ENDINGS):
                    yield Closed(source)
                elif is_scan:
                    async for outcome in self._pages(source_files, source, local, password, beside[source.id]):
                        yield outcome
                elif source.beside_id and not document.only_transcriptions:
                    yield Closed(source)  # its scan reads it
                elif is_text and local.kind is None and document.batches > 1:
                    alone.append(source)
                else:
                    _check_container(source, local, beside_scans=has_scans)
                    async for outcome in self._contents(source_files, source, local, password):
                        yield outcome
            except UNREADABLE as error:
                yield _unusable(source, str(error), is_scan=is_scan, makes_pages=not document.only_transcriptions)
                for transcription in beside[source.id]:
                    yield Closed(transcription, "its scan cannot be opened.")
            finally:
                source_files.discard(source)
        by_id = {source.id: source for source in sources}
        for source in _xml_first(alone):
            yield await self._overlay(source_files, source, by_id.get(source.beside_id or ""))

    async def _overlay(self, source_files: SourceFiles, source: Source, scan: Source | None) -> Outcome:
        if self.earlier is None:
            async with self.store.database.read() as session:
                self.earlier = await EarlierFiles.of(session, self.claim.document)
        try:
            found = await self._transcription(source_files, source)
            texts = self.earlier.scans_for(source.name, found, await _hash_of(source_files, scan) if scan else "")
        except UNREADABLE as error:
            return Closed(source, str(error))
        finally:
            source_files.discard(source)
        if not (texts := [(target, text) for target, text in texts if target not in self.laid_over]):
            return Closed(source, ANOTHER_TAKEN)
        self.laid_over.update(target for target, _ in texts)
        return Overlay(source, texts)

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
        if source.replaces_id and pages > 1 and not source.pages_split:
            async with self.store.database.read() as session:
                if (await session.get_one(Page, source.replaces_id)).image_hash:
                    await source_files.in_child(render.release)
                    raise BadInput(f"it has {pages} pages, and a scan is replaced by one.")
        texts: list[ImportedPage] = []
        for transcription in beside:
            try:
                if found := await self._transcription(source_files, transcription, already=bool(texts)):
                    files.check_transcription(len(found), pages)
                    texts = found
            except UNREADABLE as error:
                yield Closed(transcription, str(error))
            source_files.discard(transcription)

        for index in range(source.pages_split, pages):
            page = Split(source, index, pages, text=texts[index] if texts else None)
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
        self, source_files: SourceFiles, source: Source, *, already: bool = False
    ) -> list[ImportedPage]:
        local = await source_files.fetch(source, source_files.password(source))
        if local.kind not in (None, "iiif"):
            return []  # a scan with an odd name, which has a turn of its own
        if self.claim.document.transcriptions == Transcriptions.IGNORE:
            raise BadInput("transcriptions were to be ignored.")
        if not local.head:
            raise BadInput("the file is empty.")
        if already:
            raise BadInput(ANOTHER_TAKEN)
        with storage_present(source_files.blobs):
            if local.path.stat().st_size > limits.TRANSCRIPTION_BYTES:
                raise TooLarge(f"a transcription has at most {limits.TRANSCRIPTION_BYTES // 10**6} MB.")
            content = await asyncio.to_thread(local.path.read_bytes)
        found: list[ImportedPage] = await source_files.in_child(
            transcriptions.parse, content, files.ending(source.name) == ".xml"
        )
        for page in found:
            page_text(page.text)
        return found


async def _hash_of(source_files: SourceFiles, scan: Source) -> str:
    """An export holds the pages' own images, which say whose a transcription is, whatever it is called."""
    try:
        local = await source_files.fetch(scan, source_files.password(scan))
        with storage_present(source_files.blobs), local.path.open("rb") as file:
            return (await asyncio.to_thread(hashlib.file_digest, file, "sha256")).hexdigest()
    except UNREADABLE:
        return ""
    finally:
        source_files.discard(scan)


def _xml_first(sources: Sequence[Source]) -> list[Source]:
    """XML has the lines' places."""
    return sorted(sources, key=lambda source: files.ending(source.name) != ".xml")


def _check_container(source: Source, local: LocalFile, *, beside_scans: bool) -> None:
    if local.kind is None or source.container_id:
        raise BadInput(files.why_no_scan(source.name, local.head))
    if source.replaces_id:
        raise BadInput("a scan is replaced by an image or a PDF, and not by a ZIP or a manifest.")
    if local.kind == "iiif" and beside_scans and not source.url:  # it most likely describes those
        raise BadInput("it is not a scan. A IIIF manifest is followed only when it is added by itself.")


def _unusable(source: Source, reason: str, *, is_scan: bool, makes_pages: bool) -> Outcome:
    """A damaged scan keeps its place, as a failed page."""
    if makes_pages and (is_scan or files.ending(source.name) in files.SCAN_ENDINGS):
        return Split(source, source.pages_split, source.pages_split + 1, failure=f"{source.name}: {reason}")
    return Closed(source, reason)
