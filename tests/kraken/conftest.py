"""These tests run in an environment that has the kraken extra: make test-kraken."""

import pytest

from tests.kraken import ketos


@pytest.fixture(scope="session")
def vgsl():
    return ketos.TYPESET


@pytest.fixture(scope="session")
def boxes():
    return ketos.BOXES


@pytest.fixture(scope="session")
def ppocr(tmp_path_factory):
    """Too large to commit. Its default optimiser works in bfloat16, which is very slow on most processors."""
    ketos.write_pages(folder := tmp_path_factory.mktemp("ketos"), 1)
    shape = "--arch", "ppocrv6", "--variant", "tiny", "--height", "48", "--max-width", "320"
    return ketos.train(folder, "ppocr", *shape, "--optimizer", "AdamW", "--epochs", "1", "-B", "8")
