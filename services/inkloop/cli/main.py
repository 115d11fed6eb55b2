"""The `inkloop` command."""

import os
import sys

import click

from inkloop.cli import (
    accounts,
    adding,
    arranging,
    backups,
    doctor,
    documents,
    engines,
    exports,
    hand,
    lexicon,
    one_shot,
    pages,
    presets,
    registers,
    search,
    servers,
    trash,
)
from inkloop.cli.bench import commands as bench
from inkloop.cli.output import note
from inkloop.core.errors import InkloopError

INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="inkloop")
def inkloop() -> None:
    """Turns scanned handwriting and print into verified text.

    Start with `inkloop up`, or turn a file into text at once with `inkloop transcribe`.
    """


for module in (
    servers,
    one_shot,
    adding,
    arranging,
    documents,
    trash,
    pages,
    registers,
    search,
    exports,
    presets,
    bench,
    engines,
    hand,
    lexicon,
    accounts,
    backups,
    doctor,
):
    for command in module.COMMANDS:
        inkloop.add_command(command)


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its own log would add lines to a one-line error
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        inkloop(prog_name="inkloop", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "inkloop"
        _fail(f"{error.format_message()} See `{path} --help`.", error.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except InkloopError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error.filename or 'A file'}: {error.strerror}. Check the path, its permissions and the disk.", 2)


def _fail(message: str, exit_code: int) -> None:
    note(f"inkloop: {message}")
    sys.exit(exit_code)
