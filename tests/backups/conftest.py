import pytest

from inkloop.backup.place import Place
from inkloop.config import Config
from tests import deployments, servers
from tests.backups import places


@pytest.fixture(scope="session")
def shared_nats(tmp_path_factory):
    with servers.nats(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture
def laptop(tmp_path):
    return places.folder(tmp_path / "laptop")


@pytest.fixture
def cluster(postgres, shared_nats, seaweedfs):
    return Place(Config(**deployments.settings(**deployments.cluster_settings(postgres, shared_nats, seaweedfs))), None)


@pytest.fixture(params=["small", "large"])
def target(request, tmp_path):
    """An empty place of each size."""
    return places.folder(tmp_path / "target") if request.param == "small" else request.getfixturevalue("cluster")
