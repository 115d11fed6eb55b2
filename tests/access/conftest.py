import secrets

import pytest

from inkloop.config import Config
from inkloop.launch.background import in_background
from tests import deployments, servers


@pytest.fixture(scope="module")
def relayed(tmp_path_factory, postgres, seaweedfs):
    """As the chart sets it up: clients reach the S3 store only through the gateway."""
    with servers.nats(tmp_path_factory.mktemp("nats")) as nats:
        tokens = {"operator_token": secrets.token_hex(), "metrics_token": secrets.token_hex()}
        config = Config(**deployments.settings(**tokens, **deployments.cluster_settings(postgres, nats, seaweedfs)))
        config.s3.public_url = ""
        with in_background(deployments.five_services(config)) as running:
            yield running
