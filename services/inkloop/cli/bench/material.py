"""The pages of a benchmark, and their truth."""

import csv
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from inkloop.cli import arguments
from inkloop.cli.inputs import Upload, files_in
from inkloop.cli.output import note
from inkloop.cli.transfer import download
from inkloop.core import files
from inkloop.core.errors import BadInput, TooLarge
from inkloop.core.records import Record
from inkloop.core.text import marks
from inkloop.ingest import transcriptions
from inkloop.rpc.api_client import Client, listed
from inkloop.rpc.messages import to_records
from inkloop.v1 import verify_pb2

MOST_PAGES = 2000
FIRST_COUNTED = 4  # the pages before it only teach


@dataclass(frozen=True)
class Truth:
    text: str
    records: list[Record] | None = None
    is_whole: bool = True


@dataclass(frozen=True)
class Material:
    upload: Upload
    truths: dict[str, list[Truth]]  # by file, one for each of its pages
    document_id: str = ""

    def __post_init__(self) -> None:
        if not self.pages:
            raise BadInput("There is no page with a truth. Give each scan a TXT, PAGE or ALTO file of the same name.")
        if len(self.pages) > MOST_PAGES:
            raise TooLarge(f"A benchmark has at most {MOST_PAGES:,} pages, not {len(self.pages):,}. Choose fewer.")

    @property
    def pages(self) -> list[tuple[str, Truth]]:
        return [(name, truth) for name in self.upload.files for truth in self.truths[name]]

    def counted(self) -> list[bool]:
        """With no more pages than only teach, all count."""
        first = FIRST_COUNTED if len(self.pages) >= FIRST_COUNTED else 1
        return [truth.is_whole and number >= first for number, (_, truth) in enumerate(self.pages, 1)]

    def hash(self) -> str:
        described = [
            [_digest(Path(file)), [vars(truth) for truth in self.truths[name]]]
            for name, file in self.upload.files.items()
        ]
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()


def from_folder(folder: Path) -> Material:
    found = {file.relative_to(folder).as_posix(): file for file in files_in(folder)}
    # Plain text is preferred, since the lines of XML can be in another order.
    pairs = sorted(files.transcribed_scans(found).items(), key=lambda pair: files.ending(pair[0]) == ".txt")
    truth_files, partial = {scan: found[text] for text, scan in pairs}, _partial(folder / "pages.tsv")
    for name in (name for name in found if files.ending(name) in files.ENDINGS and name not in truth_files):
        note(f"Left out {name}: it has no truth.")
    scans = _distinct({name: file for name, file in found.items() if name in truth_files})
    truths = {name: _truths(truth_files[name], is_whole=file.stem not in partial) for name, file in scans.items()}
    return Material(Upload(folder.resolve().name or "Benchmark", dict(scans)), truths)


def from_document(client: Client, document_id: str, scratch: Path) -> Material:
    title, scans, truths = client.document(document_id).title, dict[str, Path](), {}
    for page in listed(
        client.rpc.verify.ListPages,
        verify_pb2.ListPagesRequest(document_id=document_id, state="verified"),
        lambda reply: reply.pages,
    ):
        if page.image_url and len(scans) <= MOST_PAGES:
            scans[name := f"page {page.number}.jpg"] = scratch / f"{page.number}.jpg"
            download(client, page.image_url, scans[name])
            truths[name] = [Truth(page.text, to_records(page.records) if page.records_verified else None)]
    if not scans:
        raise BadInput("The document has no verified page to measure against. Verify some first.")
    return Material(Upload(title, dict(_distinct(scans))), truths, document_id)


def _truths(file: Path, *, is_whole: bool) -> list[Truth]:
    try:
        pages = transcriptions.parse(file.read_bytes(), files.ending(file.name) == ".xml")
    except BadInput as error:
        raise BadInput(f"{file}: {error}") from None
    records = arguments.read_records(beside) if (beside := file.with_suffix(".json")).exists() else None
    texts = [marks.as_written(page.text) if page.regions else page.text for page in pages]  # XML's tags become marks
    return [Truth(text, records if len(pages) == 1 else None, is_whole) for text in texts]


def _partial(notes: Path) -> set[str]:
    rows = csv.DictReader(arguments.read_text(notes).splitlines() if notes.exists() else [], delimiter="\t")
    return {row.get("page") or "" for row in rows if (row.get("coverage_note") or "").startswith("partial")}


def _distinct(scans: dict[str, Path]) -> dict[str, Path]:
    """The second of two copies would have seen its own truth."""
    first: dict[str, str] = {}
    for name, file in scans.items():
        if (earlier := first.setdefault(_digest(file), name)) != name:
            note(f"Left out {name}: it is the same as {earlier}.")
    return {name: scans[name] for name in first.values()}


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
