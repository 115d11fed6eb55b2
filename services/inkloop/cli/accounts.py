"""`inkloop invite`, `inkloop token` and `inkloop workspace`."""

import click

from inkloop.cli.arguments import TEXT
from inkloop.rpc.api_client import Client
from inkloop.v1 import accounts_pb2

ROLES = click.Choice(["owner", "verifier", "viewer"])


@click.group()
def token() -> None:
    """Let other people and programs in."""


@token.command("create")
@click.argument("member", type=TEXT)
@click.option("--role", type=ROLES, default="verifier", show_default=True)
def create_token(member: str, role: str) -> None:
    """Print a new token for a member of the workspace."""
    click.echo(Client().rpc.accounts.CreateToken(accounts_pb2.CreateTokenRequest(member=member, role=role)).token)


@token.command()
@click.argument("member", type=TEXT)
def revoke(member: str) -> None:
    """End all of a member's tokens."""
    Client().rpc.accounts.RevokeTokens(accounts_pb2.RevokeTokensRequest(member=member))


@click.group()
def workspace() -> None:
    """Keep groups of documents and people apart."""


@workspace.command("create")
@click.argument("name", type=TEXT)
def create_workspace(name: str) -> None:
    """Make a workspace. INKLOOP_WORKSPACE chooses it."""
    Client().rpc.accounts.CreateWorkspace(accounts_pb2.CreateWorkspaceRequest(name=name))


@click.command()
@click.option("--role", type=ROLES, default="verifier", show_default=True)
@click.option("--reset", "reset_account", metavar="NAME", type=TEXT, help="Let this account choose a new password.")
def invite(role: str, reset_account: str | None) -> None:
    """Print a link with which one person can join the workspace, within a week."""
    client = Client()
    request = accounts_pb2.CreateInvitationRequest(role=role, reset_account=reset_account or "")
    click.echo(f"{client.server.url}/join#{client.rpc.accounts.CreateInvitation(request).code}")


COMMANDS = [invite, token, workspace]
