"""These tests run in an environment that has the kraken extra: make test-kraken."""

import pytest

from tests.kraken import ketos


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    ketos.write_pages(folder := tmp_path_factory.mktemp("ketos"), 1)
    return folder


@pytest.fixture(scope="session")
def vgsl():
    return ketos.TYPESET


@pytest.fixture(scope="session")
def boxes(pages):
    """As old models are: recurrent, trained on boxes, and stored as Core ML."""
    spec = ketos.SMALL_VGSL.replace("]", " Lbx16]")
    return ketos.train(
        pages, "boxes", "--spec", spec, "--epochs", "1", "--linetype", "bbox", "--weights-format", "coreml"
    )


@pytest.fixture(scope="session")
def ppocr(pages):
    options = "--arch", "ppocrv6", "--variant", "tiny", "--height", "48", "--max-width", "320"
    return ketos.train(pages, "ppocr", *options, "--epochs", "1", "-B", "8")
