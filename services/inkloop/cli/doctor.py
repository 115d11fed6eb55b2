"""`inkloop doctor`."""

import os
from dataclasses import asdict
from pathlib import Path

import click

from inkloop.cli import arguments, backups
from inkloop.cli.output import json_option, one_line, print_json
from inkloop.core.errors import InkloopError


@click.command()
@backups.data
@arguments.config
@click.option("--all", "all_files", is_flag=True, help="Check every page's files, and make damaged images again.")
@json_option
def doctor(data: Path | None, config_file: Path | None, all_files: bool, as_json: bool) -> None:
    """Check this set-up, and say what to mend. Without --all, it changes nothing."""
    import asyncio

    from inkloop.doctor.examination import Examination
    from inkloop.doctor.findings import Finding

    def show(found: Finding) -> None:
        if not as_json:
            click.echo(one_line(f"{found.status:8} {found.check:14} {found.detail}"))

    if data:
        os.environ["INKLOOP_DATA"] = str(data)  # where a client looks for its server
    findings = asyncio.run(Examination(data, config_file, show, all_files).run())
    if as_json:
        print_json(list(map(asdict, findings)))
    if faults := [finding.check for finding in findings if finding.status == "fault"]:
        raise InkloopError(f"Mend these: {', '.join(faults)}.")


COMMANDS = [doctor]
