"""A ZIP's entries and a manifest's canvases become files of the document, in the container's place."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from sqlalchemy import select

from inkloop import documents
from inkloop.core import files, iiif, limits
from inkloop.core.errors import BadInput, TooLarge
from inkloop.ingest import archive, uploads
from inkloop.ingest.sources import LocalFile, SourceFiles
from inkloop.runtime import safe_http
from inkloop.store.store import Store
from inkloop.store.tables import Document, Source, new_id
from inkloop.tasks.tasks import Claim


async def contents(
    store: Store, claim: Claim, source_files: SourceFiles, container: Source, local: LocalFile, password: str
) -> Sequence[Source]:
    """They are recorded once, so that an ingest that goes on finds the same ones."""
    async with store.database.read() as session:
        inside = select(Source).filter_by(document_id=container.document_id, container_id=container.id)
        if known := (await session.scalars(inside.order_by(Source.position))).all():
            return known

    manifest = None
    if local.kind == "zip":
        entries = await source_files.in_child(archive.entries, str(local.path), password)
        found = [
            Source(name=f"{container.name}/{entry.name}", entry=entry.index, size=entry.size, left_out=entry.left_out)
            for entry in entries
        ]
    else:
        manifest = await source_files.in_child(read_manifest, str(local.path))
        found = [
            _of_canvas(source_files, container, number, canvas) for number, canvas in enumerate(manifest.canvases, 1)
        ]
    if not found:
        raise BadInput("the ZIP holds no files.")
    for position, source in enumerate(found):
        source.id, source.position, source.container_id = new_id(), position, container.id
        source.document_id, source.batch, source.before_id = container.document_id, container.batch, container.before_id
        source.password, source.finished = container.password, bool(source.left_out)
        source.pages = 0 if source.finished else files.least_pages([source.name])
    uploads.pair(found)

    async with documents.holding(store, claim) as (change, _):
        stored = await change.session.get_one(Source, container.id)
        change.document.expected_pages += sum(source.pages for source in found) - stored.pages
        files.check_page_count(change.document.expected_pages)
        change.document.left_out += sum(source.finished for source in found)
        stored.pages = 0
        change.session.add_all(found)
        if manifest:
            _describe(change.document, container, manifest)
    return found


def read_manifest(path: str) -> iiif.Manifest:
    """Runs in a child."""
    if Path(path).stat().st_size > limits.MANIFEST_BYTES:
        raise TooLarge(f"a IIIF manifest has at most {limits.MANIFEST_BYTES // 10**6} MB.")
    return iiif.parse(Path(path).read_bytes())


def _of_canvas(source_files: SourceFiles, manifest: Source, number: int, canvas: iiif.Canvas) -> Source:
    url, other_url, *_ = *canvas.urls, "", ""
    remote, encrypt = source_files.remote(manifest), source_files.encryption.encrypt
    same_host = all(safe_http.origin(url) == safe_http.origin(remote.url) for url in canvas.urls)
    return Source(
        name=f"{manifest.name}/{number:04}.jpg",
        label=canvas.label,
        url=encrypt(url),
        other_url=encrypt(other_url),
        authorization=encrypt(remote.authorization) if same_host else "",
    )


def _describe(document: Document, container: Source, manifest: iiif.Manifest) -> None:
    """Nothing that a person gave is replaced."""
    if manifest.title and document.title in (container.name, PurePosixPath(container.name).stem):
        document.title = manifest.title
    if manifest.rights:
        document.catalogue = {"rights": manifest.rights} | document.catalogue
