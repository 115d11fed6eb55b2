"""The commands about people and tokens, and what any command lets a title do."""

import json

import pytest
from click.testing import CliRunner

from inkloop.cli.main import inkloop
from inkloop.rpc.address import Server
from tests.access.program import started
from tests.api import Api

PERSIAN = "نامه\u200cها"


@pytest.fixture
def deployment(small):
    return small


@pytest.fixture
def run(api_shell):
    """In this process, which is quicker."""

    def run(*words):
        result = CliRunner().invoke(inkloop, list(map(str, words)), env=api_shell.environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


def test_up_prints_a_link_that_works_once_and_no_token(tmp_path):
    with started(tmp_path / "log", "up", "--port=0", "--data", tmp_path) as up:
        link = next(line for line in up.stdout if line.startswith("Sign in: ")).split()[-1]
        assert (tmp_path / "token").read_text() not in link
        api = Api(Server(link.partition("/signin")[0], ""))
        assert [api.http("GET", link).headers["location"] for _ in range(2)] == ["/", "/signin?link=refused"]


def test_link_prints_a_new_one(api, run):
    assert api.http("GET", run("link").strip()).headers["location"] == "/"
    assert run("link", "--url", "https://inkloop.test/").startswith("https://inkloop.test/signin?token=")


def test_invitations_are_listed_and_withdrawn(run):
    run("invite", "--role", "viewer")
    invitation_id, role, made_by, *_ = run("invitation", "list").splitlines()[1].split()
    assert (role, made_by) == ("viewer", "admin")
    run("invitation", "withdraw", invitation_id)
    assert json.loads(run("invitation", "list", "--json")) == []


def test_tokens_are_listed_and_revoked_one_by_one(run):
    for role in ("viewer", "owner"):
        run("token", "create", "nightly", "--role", role)
    token_id, *shown = run("token", "list").splitlines()[2].split()
    assert shown == ["nightly", "owner", "admin", "active"]
    run("token", "revoke", "--id", token_id)
    run("token", "reinstate", "nightly")
    assert [token["role"] for token in json.loads(run("token", "list", "--json"))] == ["viewer"]


def test_a_taken_workspace_name_is_pointed_out(run, workspace):
    assert run("workspace", "create", f"{workspace}-2") == ""
    assert "exists already" in run("workspace", "create", workspace)


def test_a_title_steers_no_terminal_and_no_file_name(api, run, tmp_path):
    title = f"{PERSIAN}\u202e\u2067\u200ffdp\x9b"
    document = api.add(1, title=title)
    shown = run("list") + run("status", document.id) + run("search", "page") + run("list", "--json")
    shown += run("export", "--all", "--format", "txt", "-o", tmp_path)
    assert (PERSIAN in shown, set(shown) & set("\u202e\u2067\u200f\x9b")) == (True, set())
    assert json.loads(run("status", document.id, "--json"))["title"] == title
    assert [file.name for file in tmp_path.iterdir()] == [f"{PERSIAN}fdp.txt"]
