"""`inkloop link`, `inkloop invite`, `inkloop invitation`, `inkloop token` and `inkloop workspace`."""

import click

from inkloop.cli.arguments import TEXT
from inkloop.cli.output import json_option, note, print_json, print_table
from inkloop.rpc.api_client import Client
from inkloop.rpc.messages import to_json
from inkloop.v1 import accounts_pb2

ROLES = click.Choice(["owner", "verifier", "viewer"])


def sign_in_link(client: Client, url: str) -> str:
    code = client.rpc.accounts.CreateSignInLink(accounts_pb2.CreateSignInLinkRequest()).code
    return f"{url.rstrip('/')}/signin?token={code}"


@click.command()
@click.option("--url", type=TEXT, help="Where browsers reach inkloop. Default: where this command does.")
def link(url: str | None) -> None:
    """Print a link that signs the administrator in. It works once, within 15 minutes."""
    client = Client()
    click.echo(sign_in_link(client, url or client.server.url))


@click.group()
def token() -> None:
    """Let other people and programs in."""


@token.command("create")
@click.argument("member", type=TEXT)
@click.option("--role", type=ROLES, default="verifier", show_default=True)
def create_token(member: str, role: str) -> None:
    """Print a new token for a member of the workspace."""
    click.echo(Client().rpc.accounts.CreateToken(accounts_pb2.CreateTokenRequest(member=member, role=role)).token)


@token.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens, with their roles and who made them."""
    tokens = Client().rpc.accounts.ListTokens(accounts_pb2.ListTokensRequest()).tokens
    if as_json:
        return print_json([to_json(found) for found in tokens])
    rows = [
        (found.id, found.member, found.role, found.made_by, "suspended" if found.suspended else "active", found.label)
        for found in tokens
    ]
    print_table([("ID", "MEMBER", "ROLE", "MADE BY", "STATE", "PURPOSE"), *rows])


@token.command()
@click.argument("member", type=TEXT, default="")
@click.option("--id", "token_id", type=TEXT, default="", help="Only this token.")
def revoke(member: str, token_id: str) -> None:
    """End all of a member's tokens, or one token."""
    _check_one_named(member, token_id)
    Client().rpc.accounts.RevokeTokens(accounts_pb2.RevokeTokensRequest(member=member, token_id=token_id))


@token.command()
@click.argument("member", type=TEXT, default="")
@click.option("--id", "token_id", type=TEXT, default="", help="Only this token.")
def reinstate(member: str, token_id: str) -> None:
    """Let a member's tokens, or one token, work again after a restore."""
    _check_one_named(member, token_id)
    Client().rpc.accounts.ReinstateTokens(accounts_pb2.ReinstateTokensRequest(member=member, token_id=token_id))


def _check_one_named(member: str, token_id: str) -> None:
    if bool(member) == bool(token_id):
        raise click.UsageError("Name a member, or give --id, but not both.")


@click.group()
def workspace() -> None:
    """Keep groups of documents and people apart."""


@workspace.command("create")
@click.argument("name", type=TEXT)
def create_workspace(name: str) -> None:
    """Make a workspace. INKLOOP_WORKSPACE chooses it."""
    if not Client().rpc.accounts.CreateWorkspace(accounts_pb2.CreateWorkspaceRequest(name=name)).created:
        note(f"The workspace {name} exists already, and stays as it is.")


@click.command()
@click.option("--role", type=ROLES, default="verifier", show_default=True)
@click.option("--reset", "reset_account", metavar="NAME", type=TEXT, help="Let this account choose a new password.")
def invite(role: str, reset_account: str | None) -> None:
    """Print a link with which one person can join the workspace, within a week."""
    client = Client()
    request = accounts_pb2.CreateInvitationRequest(role=role, reset_account=reset_account or "")
    click.echo(f"{client.server.url}/join#{client.rpc.accounts.CreateInvitation(request).code}")


@click.group()
def invitation() -> None:
    """See and withdraw the links that `inkloop invite` has printed."""


@invitation.command("list")
@json_option
def list_invitations(as_json: bool) -> None:
    """List the invitations that can still be accepted."""
    invitations = Client().rpc.accounts.ListInvitations(accounts_pb2.ListInvitationsRequest()).invitations
    if as_json:
        return print_json([to_json(found) for found in invitations])
    rows = [
        (
            found.id,
            found.role or f"a new password for {found.reset_account}",
            found.made_by,
            f"{found.expire_time.ToDatetime():%Y-%m-%d %H:%M} UTC",
        )
        for found in invitations
    ]
    print_table([("ID", "GIVES", "MADE BY", "EXPIRES"), *rows])


@invitation.command()
@click.argument("invitation_id", metavar="ID", type=TEXT)
def withdraw(invitation_id: str) -> None:
    """End an invitation, so that its link no longer works."""
    Client().rpc.accounts.WithdrawInvitation(accounts_pb2.WithdrawInvitationRequest(id=invitation_id))


COMMANDS = [link, invite, invitation, token, workspace]
