"""`inkloop transcribe`: the same services as `inkloop up`, on a folder that lasts for one run."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from inkloop.cli import adding, arguments, exports, shortfalls, waiting
from inkloop.cli.output import Report, note, progress_bar
from inkloop.core.errors import BadInput, InkloopError
from inkloop.rpc.api_client import Client
from inkloop.v1 import verify_pb2
from inkloop.v1.ingest_pb2 import Document


@click.command()
@arguments.inputs
@arguments.output
@arguments.export_format
@click.option("--preset", type=arguments.TEXT, help="A built-in preset's name, or a YAML file.")
@arguments.engine
@arguments.budget
@arguments.password
@arguments.config
@arguments.yes
def transcribe(
    inputs: tuple[str, ...], output: Path, format_name: str | None, config_file: Path | None, yes: bool, **settings: Any
) -> None:
    """Turn files and folders into text, with no server and no verifying."""
    from inkloop.cli.inputs import gather

    format_name, (upload,) = exports.choose_format(output, format_name), gather(inputs, each=False)
    if output.exists() and any(isinstance(file, Path) and output.samefile(file) for file in upload.files.values()):
        raise BadInput(f"{output} is one of the inputs. Choose another file to write.")
    arguments.ask_to_replace(output, yes)

    from tempfile import TemporaryDirectory

    from inkloop.cli.transfer import add_document

    with (
        TemporaryDirectory(prefix="inkloop-", ignore_cleanup_errors=True) as data,
        own_server(Path(data), config_file) as client,
    ):
        settings["preset"] = arguments.preset_name(client, settings["preset"] or "")
        with progress_bar() as report:
            document_id = add_document(client, upload, report, transcriptions="ignore", title=upload.title, **settings)
        with progress_bar(keep=True) as report:
            document = _read_all(client, document_id, report)
        exports.save(client, document_id, document.pages, format_name, output, lambda *_: None)
        adding.name_left_out(client, document_id)
        for page in shortfalls.failed_pages(client, document_id):
            note(f"Page {page.number} failed: {page.failure}")
    if missing := document.expected_pages - document.counts["transcribed"] - document.counts["blank"]:
        raise InkloopError(f"{output} lacks {missing} of {document.expected_pages} pages. {document.reason}".strip())


@contextmanager
def own_server(data: Path, config_file: Path | None) -> Iterator[Client]:
    from inkloop import config
    from inkloop.launch import local
    from inkloop.launch.background import in_background

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the copies of the pages are removed
    with in_background(
        local.running(data, config.load(config_file).model_copy(update={"stop_seconds": 0}), port=0)
    ) as server:
        yield Client(server)


def _read_all(client: Client, document_id: str, report: Report) -> Document:
    def is_read(document: Document) -> bool:
        read = sum(document.counts[state] for state in ("transcribed", "blank", "failed"))
        report(f"Reading {read}/{document.expected_pages} pages", read, document.expected_pages)
        return not document.busy

    client.rpc.verify.TranscribeRest(verify_pb2.TranscribeRestRequest(document_id=document_id))
    return waiting.watch(client, document_id, is_read)


COMMANDS = [transcribe]
