import pytest

from inkloop.sample import write_sample
from tests.processes import Shell


@pytest.fixture
def shell(tmp_path):
    with Shell(INKLOOP_DATA=tmp_path / "data") as shell:
        yield shell


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    write_sample(folder)
    return folder
