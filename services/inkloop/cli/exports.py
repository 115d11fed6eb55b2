"""`inkloop export`."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from inkloop.cli import arguments
from inkloop.cli.output import Report, note, progress_bar
from inkloop.core import formats
from inkloop.core.errors import BadInput, InkloopError, Unavailable
from inkloop.core.text.typed import plain_line
from inkloop.rpc.api_client import Client, listed, polls
from inkloop.v1 import export_pb2, ingest_pb2

STEM_BYTES = 160
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # on Windows


@click.command()
@click.argument("document_ids", metavar="DOC...", nargs=-1, type=arguments.TEXT)
@click.option("--all", "every", is_flag=True, help="Every document of the workspace.")
@click.option("-o", "--output", metavar="FILE|FOLDER", required=True, help="A folder gets a file for each document.")
@arguments.export_format
@click.option("--verified-only", is_flag=True, help="Leave out the pages that no person has verified.")
@arguments.yes
def export(
    document_ids: tuple[str, ...], every: bool, output: str, format_name: str | None, verified_only: bool, yes: bool
) -> None:
    """Write documents as txt, json, csv, xlsx, md, docx, tei, page, transkribus, alto or pdf."""
    if every == bool(document_ids):
        raise BadInput("Name the documents to export, or give --all, but not both.")
    place = Path(output)
    if every or len(document_ids) > 1 or place.is_dir() or output.endswith(("/", os.sep)):
        _export_many(document_ids, place, format_name, verified_only, yes)
    else:
        format_name = choose_format(place, format_name)
        arguments.check_not_source(client := Client(), document_ids[0], place)
        arguments.ask_to_replace(place, yes)
        _export_one(client, document_ids[0], place, format_name, verified_only)


def _export_many(
    document_ids: Sequence[str], folder: Path, format_name: str | None, verified_only: bool, yes: bool
) -> None:
    """A document that fails does not stop the others."""
    if not folder.is_dir() and (folder.exists() or formats.with_ending(folder.suffix[1:])):
        raise BadInput(f"Each document gets a file of its own, so give -o a folder instead of {folder}.")
    if not format_name:
        raise BadInput(f"A folder does not tell the format. Give --format: {', '.join(formats.ENDINGS)}.")
    format_name, client = formats.checked(format_name), Client()
    named = [client.document(document_id) for document_id in dict.fromkeys(document_ids)]
    documents = named or list(
        listed(client.rpc.ingest.ListDocuments, ingest_pb2.ListDocumentsRequest(), lambda reply: reply.documents)
    )
    if not documents:
        raise BadInput("There are no documents to export. `inkloop add` makes one.")
    arguments.check_writable(folder)
    folder.mkdir(exist_ok=True)
    failed, names = 0, file_names(documents, format_name)
    if existing := [name for name in names if (folder / name).is_file()]:
        others = f" and {len(existing) - 1} more" if existing[1:] else ""
        arguments.ask(f"Replace {folder / existing[0]}{others}?", yes)
    for document, name in zip(documents, names, strict=True):
        try:
            arguments.check_not_source(client, document.id, folder / name)
            _export_one(client, document.id, folder / name, format_name, verified_only)
        except Unavailable:
            raise
        except InkloopError as error:
            failed += 1
            note(f"{name}: {error}")
        else:
            click.echo(folder / name)
    if failed:
        raise InkloopError(f"{failed} of {len(documents)} documents were not exported, for the reasons above.")


def _export_one(client: Client, document_id: str, file: Path, format_name: str, verified_only: bool) -> None:
    document = client.watch(document_id, lambda state: not state.splitting)
    pages = document.counts["confirmed"] + document.counts["corrected"] if verified_only else document.pages
    with progress_bar() as report:
        save(client, document_id, pages, format_name, file, report, verified_only=verified_only)
    if verified_only:
        return
    if failed := document.counts["failed"]:
        note(f"Pages that failed, and have no text: {failed}. `inkloop status {document_id}` says why.")
    if unread := document.counts["pending"]:
        note(f"Pages not yet read: {unread}. `inkloop rest {document_id}` reads them.")
    if coming := document.counts["queued"] + document.counts["transcribing"]:
        note(f"Pages still being read: {coming}. `inkloop status {document_id} --wait` waits for them.")


def file_names(documents: Sequence[Any], format_name: str) -> list[str]:
    """From the titles, for any file system. Where titles give the same name, ids tell them apart."""
    ending = formats.ENDINGS[format_name]
    if len(formats.with_ending(ending)) > 1:
        ending = f"{format_name}.{ending}"
    stems = [_stem(document.title) for document in documents]
    uses, ids = Counter(stem.casefold() for stem in stems), tuple(document.id for document in documents)
    return [
        f"{stem}.{ending}"
        if stem and uses[stem.casefold()] == 1 and not stem.casefold().endswith(ids)
        else f"{stem}-{document.id}.{ending}".lstrip("-")
        for stem, document in zip(stems, documents, strict=True)
    ]


def _stem(title: str) -> str:
    safe = re.sub(r'[<>:"/\\|?*]', "-", unicodedata.normalize("NFC", plain_line(title, "-")))
    stem = safe.encode()[:STEM_BYTES].decode(errors="ignore").strip(" .-")
    return f"_{stem}" if DEVICE_NAME.match(stem) else stem


def choose_format(output: Path, format_name: str | None) -> str:
    arguments.check_writable(output)
    if format_name:
        return formats.checked(format_name)
    if not output.suffix:
        raise BadInput(f"{output.name} has no ending to tell its format. Add one, or give --format.")
    fitting = formats.with_ending(output.suffix[1:])
    if len(fitting) > 1:
        raise BadInput(f"{output.name} could be {' or '.join(fitting)}. Say which with --format.")
    return fitting[0] if fitting else formats.checked(output.suffix[1:])


def save(
    client: Client,
    document_id: str,
    pages: int,
    format_name: str,
    output: Path,
    report: Report,
    *,
    verified_only: bool = False,
) -> None:
    from inkloop.cli.transfer import download

    export_id = client.rpc.export.CreateExport(
        export_pb2.CreateExportRequest(document_id=document_id, format=format_name, verified_only=verified_only)
    ).id
    for _ in polls():
        made = client.rpc.export.GetExport(export_pb2.GetExportRequest(document_id=document_id, export_id=export_id))
        if made.state == "failed":
            raise InkloopError(f"The export failed: {made.failure}")
        report("Writing", made.pages_written, pages)
        if made.state == "done":
            if made.warning:
                note(f"{output.name}: {made.warning}")
            return download(client, made.url, output)


COMMANDS = [export]
