import secrets
from dataclasses import replace

import pytest
from argon2 import PasswordHasher, profiles
from hypothesis import settings as hypothesis_settings

from inkloop.accounts import passwords
from inkloop.config import Config
from inkloop.launch import process
from inkloop.launch.background import in_background
from inkloop.store import database
from inkloop.tasks import worker
from tests import deployments, servers
from tests.api import Api
from tests.engines import SCRIPTS
from tests.processes import Shell

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# For the servers that run in this process. Those in processes of their own keep the real values.
passwords._hasher = PasswordHasher.from_parameters(profiles.CHEAPEST)
database.KEPT_CONNECTIONS = database.POSTGRESQL_CONNECTIONS  # each new one is a process, and prepares statements anew
worker.RENEW_SECONDS = 1  # a renewal is how a worker finds that its claim is lost, and tests wait for that

# The files in which PostgreSQL, S3 and NATS differ most from SQLite and a folder: locks, queries and signed URLs.
ALWAYS_ON_BOTH = ("test_tasks", "test_confirm", "test_lines", "test_review", "test_sweep", "test_signed_urls")

# How the names of groups start. One that began late would keep a single process busy after the others had finished.
LONGEST_FIRST = ("large", "models", "command", "kubernetes", "faults", "local_engine", "browser", "access")


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with servers.postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def seaweedfs(tmp_path_factory):
    with servers.seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as server:
        yield server


@pytest.fixture
def nats(tmp_path_factory):
    with servers.nats(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    config = Config(**deployments.settings())
    with in_background(deployments.one_process(tmp_path_factory.mktemp("data"), config)) as running:
        yield running


@pytest.fixture(scope="session")
def large(tmp_path_factory, postgres, seaweedfs):
    with servers.nats(tmp_path_factory.mktemp("nats")) as nats:
        config = Config(**deployments.settings(**deployments.cluster_settings(postgres, nats, seaweedfs)))
        with in_background(deployments.five_services(config)) as running:
            yield running


@pytest.fixture(params=["small", "large"])
def deployment(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def workspace():
    name = f"test-{secrets.token_hex(4)}"
    yield name
    SCRIPTS[name].held.clear()


@pytest.fixture
def script(workspace):
    return SCRIPTS[workspace]


@pytest.fixture
def api(deployment, workspace):
    """The administrator, in a workspace of this test's own."""
    Api(deployment.server).call("CreateWorkspace", name=workspace)
    api = Api(replace(deployment.server, workspace=workspace))
    yield api
    for document in list(api.listed("ListDocuments", "documents")):
        api.call("DeleteDocument", document_id=document.id, forever=True)


@pytest.fixture
def shell(tmp_path):
    with Shell(INKLOOP_DATA=tmp_path / "data") as shell:
        yield shell


@pytest.fixture
def api_shell(shell, api):
    """A shell whose commands go to the same server and workspace as `api`."""
    shell.environment |= {
        "INKLOOP_SERVER": api.server.url,
        "INKLOOP_TOKEN": api.server.token,
        "INKLOOP_WORKSPACE": api.server.workspace,
    }
    return shell


def pytest_addoption(parser):
    parser.addoption("--everything", action="store_true", help="Also the slow tests, and all on the real servers.")


def is_second_size(item):
    """Whether it repeats on the real servers a test that also runs on SQLite, outside ALWAYS_ON_BOTH."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    is_repeat = parameters.get("deployment") == "large" and not any(
        mark.args[0] == "deployment" for mark in item.iter_markers("parametrize")
    )
    return is_repeat and item.path.stem not in ALWAYS_ON_BOTH


def group_of(item):
    """Tests that share a heavy fixture go to one process, so that it starts once."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    is_large = "large" in item.fixturenames or parameters.get("deployment") == "large"
    folder = item.path.parent.name
    if folder == "kubernetes":
        return folder
    if folder == "models":
        return "models-large" if is_large else "models"
    return "large" if is_large else f"{folder}-{item.path.stem}"


@pytest.hookimpl(tryfirst=True)  # before xdist reads the marks
def pytest_collection_modifyitems(config, items):
    def place(item):
        group = group_of(item)
        return next((index for index, start in enumerate(LONGEST_FIRST) if group.startswith(start)), len(LONGEST_FIRST))

    if not config.getoption("--everything"):
        left_out = {item for item in items if item.get_closest_marker("slow") or is_second_size(item)}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
    items.sort(key=place)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))


def pytest_sessionstart():
    process.settle()  # importing the tests makes many objects, and hardly any garbage


def pytest_collection_finish():
    process.settle()  # servers run in this process, and would spend their time on collecting its garbage
