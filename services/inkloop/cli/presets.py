"""`inkloop preset`."""

from pathlib import Path

import click

from inkloop.cli import arguments
from inkloop.cli.output import print_table
from inkloop.rpc.api_client import Client


@click.group()
def preset() -> None:
    """Publish and list presets."""


@preset.command()
@click.argument("file", type=arguments.FILE)
@click.option("--dry-run", is_flag=True, help="Check it, and store nothing.")
def apply(file: Path, dry_run: bool) -> None:
    """Publish a YAML file as a preset's next version."""
    version = Client().call("ApplyPreset", yaml=arguments.read_text(file), dry_run=dry_run)
    click.echo(f"{version.name} version {version.version} {version.hash}" + (" (not stored)" if dry_run else ""))


@preset.command("list")
def list_presets() -> None:
    """List the newest version of each preset."""
    rows = [(it.name, it.version, it.hash[:12], it.description) for it in Client().call("ListPresets").presets]
    print_table([("NAME", "VERSION", "HASH", "DESCRIPTION"), *rows])


COMMANDS = [preset]
