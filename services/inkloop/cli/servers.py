"""`inkloop up` and `inkloop serve`."""

import signal
from pathlib import Path

import click

from inkloop.cli import arguments
from inkloop.cli.accounts import sign_in_link
from inkloop.core.ports import DEFAULT_PORTS
from inkloop.rpc.address import data_folder
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2

PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="Default: INKLOOP_DATA, or your user's.")
@click.option("--port", type=PORT, default=DEFAULT_PORTS["gateway"], show_default=True, help="0 picks a free one.")
@arguments.config
@click.option("--sample", is_flag=True, help="Add a generated document to try, if there is none.")
def up(data: Path | None, port: int, config_file: Path | None, sample: bool) -> None:
    """Run everything on this computer, and print a sign-in link."""
    import asyncio

    from inkloop import config
    from inkloop.launch import local, process

    folder = (data or data_folder()).resolve()

    async def run() -> None:
        stop = process.stop_signal()
        async with local.running(folder, loaded, port) as server:
            if sample:
                await asyncio.to_thread(_add_sample, Client(server))
            click.echo(f"inkloop is running, with its data in {folder}. Ctrl+C stops it.")
            if folder != data_folder().resolve():
                click.echo("Other inkloop commands find it when INKLOOP_DATA is set to that folder.")
            click.echo("This link works once, within 15 minutes. `inkloop link` prints a new one.")
            click.echo(f"Sign in: {await asyncio.to_thread(sign_in_link, Client(server), server.url)}")
            process.settle()
            await stop.wait()

    process.start_reporting("up", loaded := config.load(config_file))
    asyncio.run(run())


def _add_sample(client: Client) -> None:
    from tempfile import TemporaryDirectory

    from inkloop.cli.inputs import gather
    from inkloop.cli.transfer import add_document
    from inkloop.sample import write_sample

    if not client.rpc.ingest.ListDocuments(ingest_pb2.ListDocumentsRequest(page_size=1)).documents:
        with TemporaryDirectory() as scratch:
            (upload,) = gather(write_sample(Path(scratch)), each=False)
            add_document(client, upload, lambda *_: None, title="Sample")


@click.command()
@click.argument("service", type=click.Choice(list(DEFAULT_PORTS)))
@click.option("--port", type=PORT, help="Default: 8750 for the gateway, then 8751 to 8754. 0 picks a free one.")
@arguments.config
def serve(service: str, port: int | None, config_file: Path | None) -> None:
    """Run one service, on PostgreSQL, NATS and S3."""
    import asyncio

    from inkloop import config
    from inkloop.launch import cluster, process

    async def run() -> None:
        chosen_port = DEFAULT_PORTS[service] if port is None else port
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # while it waits for its servers
        async with cluster.running(service, loaded, chosen_port) as address:
            stop = process.stop_signal()
            click.echo(f"{service} is listening on {address}")
            process.settle()
            await stop.wait()

    process.start_reporting(service, loaded := config.load(config_file))
    asyncio.run(run())


COMMANDS = [up, serve]
