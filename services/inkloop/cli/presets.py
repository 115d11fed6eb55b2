"""`inkloop preset`."""

from pathlib import Path
from typing import Any

import click

from inkloop.cli import arguments
from inkloop.cli.output import json_option, note, print_json, print_table, print_text
from inkloop.core.errors import WrongState
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2, presets_pb2, verify_pb2

version = click.option("--version", type=click.IntRange(1, 2**31 - 1), help="Default: the newest.")


@click.group()
def preset() -> None:
    """Publish, show and check presets."""


@preset.command()
@click.argument("file", type=arguments.FILE)
@click.option("--dry-run", is_flag=True, help="Check it, and store nothing.")
def apply(file: Path, dry_run: bool) -> None:
    """Publish a YAML file as a preset's next version."""
    made = Client().rpc.presets.ApplyPreset(
        presets_pb2.ApplyPresetRequest(yaml=arguments.read_text(file), dry_run=dry_run)
    )
    click.echo(f"{made.name} version {made.version} {made.hash}" + (" (not stored)" if dry_run else ""))


@preset.command("list")
@click.argument("name", required=False, type=arguments.TEXT)
def list_presets(name: str | None) -> None:
    """List the newest version of each preset, or all versions of one."""
    found = Client().rpc.presets.ListPresets(presets_pb2.ListPresetsRequest(name=name or "")).presets
    print_table(
        [
            ("NAME", "VERSION", "HASH", "DESCRIPTION"),
            *((preset.name, preset.version, preset.hash[:12], preset.description) for preset in found),
        ]
    )


@preset.command()
@click.argument("name", type=arguments.TEXT)
@version
def show(**fields: Any) -> None:
    """Print a preset as YAML, to start a new one from."""
    print_text(Client().rpc.presets.GetPreset(presets_pb2.GetPresetRequest(**fields)).yaml.rstrip("\n"))


@preset.command()
def check() -> None:
    """Test every stored version against its hash."""
    found = Client().rpc.presets.CheckPresets(presets_pb2.CheckPresetsRequest())
    for fault in found.faults:
        note(fault)
    if found.faults:
        raise WrongState(f"{len(found.faults)} of {found.checked} versions are damaged. Restore a backup.")
    click.echo(f"All {found.checked} versions match their hashes.")


@preset.command()
@arguments.document
@click.argument("preset", metavar="[NAME]", required=False, type=arguments.TEXT)
@version
@click.option(
    "--rename", metavar="OLD=NEW", multiple=True, type=arguments.TEXT, help="A field's new name. `OLD=` means none."
)
def move(rename: tuple[str, ...], **fields: Any) -> None:
    """Move a document to the newest version of its preset, or to another."""
    if not all("=" in pair for pair in rename):
        raise click.UsageError("Write --rename as OLD=NEW.")
    renamed = dict(pair.split("=", 1) for pair in rename)
    document = Client().rpc.ingest.SetPreset(ingest_pb2.SetPresetRequest(renamed_fields=renamed, **fields))
    note(f"The document follows {document.preset}, version {document.preset_version}.")
    for old, new in sorted(document.renamed_fields.items()):
        note(f"Values of {old} show under {new}. If that is another field, repeat this with --rename {old}=")


@click.command()
@arguments.document
@arguments.page
@json_option
def steps(as_json: bool, **fields: Any) -> None:
    """Show a page's run through its preset, step by step."""
    from inkloop.rpc.messages import to_json

    run = Client().rpc.verify.GetRun(verify_pb2.GetRunRequest(**fields))
    if as_json:
        return print_json(to_json(run))
    rows = [
        (
            step.step.name,
            step.step.engine or step.step.uses,
            step.state + (f" {step.items_finished}/{step.items}" if step.items else ""),
            f"{step.seconds:.1f}" if step.HasField("seconds") else "",
            step.outputs.get("confidence", ""),
            step.reason,
        )
        for step in run.steps
    ]
    print_table([("STEP", "USES", "STATE", "SECONDS", "CONFIDENCE", ""), *rows])


COMMANDS = [preset, steps]
