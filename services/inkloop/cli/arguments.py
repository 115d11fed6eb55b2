"""Arguments and options that several commands share."""

import json
import os
import sys
import unicodedata
from pathlib import Path
from typing import Any

import click

from inkloop.core.errors import BadInput, TooLarge
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2, presets_pb2

TEXT_FILE_BYTES = 1_000_000


class Text(click.ParamType[str]):
    """Replaces bytes that are not UTF-8, which no message can carry."""

    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return os.fsencode(value).decode(errors="replace")


TEXT = Text()
FILE = click.Path(dir_okay=False, path_type=Path)

document = click.argument("document_id", metavar="DOC", type=TEXT)
page = click.argument("page", metavar="N", type=TEXT)
inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=str)
password = click.option(
    "--password",
    type=TEXT,
    default="",
    envvar="INKLOOP_FILE_PASSWORD",
    help="Opens protected PDFs and ZIPs. It is not kept.",
)
config = click.option("--config", "config_file", type=FILE, envvar="INKLOOP_CONFIG", help="A TOML file.")
output = click.option("-o", "--output", type=FILE, required=True, help="The file to write.")
export_format = click.option(
    "--format", "format_name", type=TEXT, help="Default: the one that the file's ending names."
)
engine = click.option("--engine", type=TEXT, help="Serves the read steps that name none. Default: local.")
budget = click.option("--budget", "budget_usd", type=float, metavar="USD", help="The most to spend. Default: 10.")
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def read_text(file: Path) -> str:
    """`-` is standard input."""
    with click.open_file(file, "rb") as opened:
        content: bytes = opened.read(TEXT_FILE_BYTES + 1)
    if len(content) > TEXT_FILE_BYTES:
        raise TooLarge(f"{file} has more than {TEXT_FILE_BYTES:,} bytes. Check that it is the right file.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def read_records(file: Path) -> list[Any]:
    try:
        records = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise BadInput(f"{file} is not JSON: {error}. Correct it.") from None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise BadInput(f"{file} must hold a list of records, like `records` in `inkloop page --json`.")
    return records


def preset_name(client: Client, given: str) -> str:
    """A YAML file is published first."""
    if not given.lower().endswith((".yaml", ".yml")):
        return given
    return str(client.rpc.presets.ApplyPreset(presets_pb2.ApplyPresetRequest(yaml=read_text(Path(given)))).name)


def check_writable(file: Path) -> None:
    """Before the work, not after it."""
    if not file.parent.is_dir():
        raise BadInput(f"There is no folder {file.parent} to write {file.name} in. Make it, or choose another.")
    if not os.access(file if file.exists() else file.parent, os.W_OK):
        raise BadInput(f"{file} cannot be written. Choose another place.")


def check_not_source(client: Client, document_id: str, file: Path) -> None:
    """The server knows a document's files by their names and sizes."""
    if not file.is_file():
        return
    request = ingest_pb2.FindSourcesRequest(document_id=document_id, size=file.stat().st_size)
    sources = {_comparable(name) for name in client.rpc.ingest.FindSources(request).names}
    if sources & {_comparable(file.name), _comparable(file.resolve().name)}:
        raise BadInput(f"The document was made from {file}, so it is not replaced. Choose another file to write.")


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name.rpartition("/")[2]).casefold()


def ask_to_replace(file: Path, yes: bool) -> None:
    if file.is_file():
        ask(f"Replace {file}?", yes)


def ask(question: str, yes: bool) -> None:
    """Only a person at a terminal is asked."""
    if not yes and sys.stdin.isatty() and sys.stderr.isatty():
        click.confirm(question, abort=True, err=True)
