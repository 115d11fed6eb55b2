"""Has a job's finished documents exported. What it remembers only saves calls: request ids find it all again."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from inkloop.core import formats
from inkloop.core.errors import InkloopError
from inkloop.core.text.typed import plain_line
from inkloop.rpc.api_client import Client
from inkloop.v1 import export_pb2
from inkloop.v1.export_pb2 import Export
from inkloop.v1.ingest_pb2 import Document
from inkloop_operator import sources
from inkloop_operator.buckets import CREDENTIALS, OpenBucket
from inkloop_operator.cluster import Cluster
from inkloop_operator.documents import is_finished
from inkloop_operator.job import ExportedFile, Job, Spec, digest
from inkloop_operator.settings import Settings

LONGEST_WAIT_SECONDS = 900


@dataclass(frozen=True)
class Wanted:
    document_id: str
    format: str
    key: str  # in the job's bucket, if it has one
    identity: str  # changes with the destination and with the document's text


@dataclass
class Attempt:
    identity: str
    generation: int  # the job's, when it was made
    number: int
    export: Export
    started: float = field(default_factory=time.monotonic)


@dataclass
class Outcome:
    files: list[ExportedFile] = field(default_factory=list)
    failure: str = ""
    hash: str | None = None  # set once every wanted file is written


class Exporter:
    def __init__(self, api: Client, cluster: Cluster, settings: Settings) -> None:
        self.api, self.cluster, self.settings = api, cluster, settings
        self.attempts: dict[tuple[str, str], Attempt] = {}

    def advance(self, job: Job, documents: Sequence[Document]) -> Outcome:
        wanted, outcome = wanted_files(job.spec, documents), Outcome()
        if not wanted:
            return outcome
        whole = digest(self.settings.public_url, [file.identity for file in wanted])
        if whole == job.status.exported_hash:  # so a complete job needs its Secret no longer
            return Outcome(job.status.exports, hash=whole)
        for file in wanted:
            try:
                export = self._follow(job, file)
            except InkloopError as error:
                outcome.failure = outcome.failure or str(error)
                continue
            if export and export.state == "done":
                outcome.files.append(self._described(job.spec, file, export))
            elif export and export.state == "failed":
                outcome.failure = outcome.failure or export.failure
        outcome.hash = whole if len(outcome.files) == len(wanted) else None
        return outcome

    def _follow(self, job: Job, file: Wanted) -> Export | None:
        place = (file.document_id, file.format)
        last = self.attempts.get(place)
        if last and last.export.state == "running":
            last.export = self.api.rpc.export.GetExport(
                export_pb2.GetExportRequest(document_id=file.document_id, export_id=last.export.id)
            )
            # An outdated export ends first, or it might overwrite the newer file.
            return last.export if last.identity == file.identity else None
        if last is None or last.identity != file.identity:
            last = self.attempts[place] = self._start(job, file, 0)
        elif last.export.state == "failed" and self._may_retry(job, last):
            failed, self.attempts[place] = last.export, self._start(job, file, last.number + 1)
            return failed
        return last.export

    def _may_retry(self, job: Job, failed: Attempt) -> bool:
        wait: float = min(self.settings.poll_seconds * 5 * 2 ** min(failed.number, 10), LONGEST_WAIT_SECONDS)
        return job.metadata.generation != failed.generation or time.monotonic() > failed.started + wait

    def _start(self, job: Job, file: Wanted, number: int) -> Attempt:
        """Passes over the attempts that failed before a restart."""
        destination = ""
        if s3 := job.spec.export.s3:
            credentials = self.cluster.secret(job.metadata, s3.secret_ref.name, *CREDENTIALS)
            destination = OpenBucket(s3, credentials, self.settings.allowed_hosts).signed_url("PUT", file.key)
        request = export_pb2.CreateExportRequest(
            document_id=file.document_id,
            format=file.format,
            keep=True,
            series=f"job {job.metadata.name}"[:200],
            destination_url=destination,
        )
        while True:
            request.request_id = f"{file.identity}-{number}"
            if (export := self.api.rpc.export.CreateExport(request)).state != "failed":
                return Attempt(file.identity, job.metadata.generation, number, export)
            number += 1

    def _described(self, spec: Spec, file: Wanted, export: Export) -> ExportedFile:
        return ExportedFile(
            format=file.format,
            url=f"{self.settings.public_url}/documents/{file.document_id}/exports/{export.id}",
            location=f"s3://{spec.export.s3.bucket}/{file.key}" if spec.export.s3 else None,
        )


def wanted_files(spec: Spec, documents: Sequence[Document]) -> list[Wanted]:
    s3, names = spec.export.s3, [_name(spec, document) for document in documents]
    uses, wanted = Counter(names), []
    for document, name in zip(documents, names, strict=True):
        if not is_finished(document, spec):
            continue
        stem = name if uses[name] == 1 else f"{name}-{document.id}"
        for format_name in spec.export.formats:
            key = f"{s3.folder}{stem}.{_ending(format_name, spec.export.formats)}" if s3 else ""
            destination = [s3.endpoint, s3.bucket, key] if s3 else None
            identity = digest(document.id, format_name, destination, document.generation, dict(document.counts))
            wanted.append(Wanted(document.id, format_name, key, identity))
    return wanted


def _name(spec: Spec, document: Document) -> str:
    """A document's title is its source's name, unless the job gave it another."""
    name = sources.name_of(spec.source) if spec.title else document.title
    return re.sub(r"[/\\]", "-", plain_line(name, "-"))[:120]


def _ending(format_name: str, chosen: Sequence[str]) -> str:
    """Two formats with one ending must not overwrite each other."""
    endings = [formats.ENDINGS.get(name, name) for name in chosen]
    ending = endings[chosen.index(format_name)]
    return ending if endings.count(ending) == 1 else f"{format_name}.{ending}"
