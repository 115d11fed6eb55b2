import os
import secrets
import shlex
from pathlib import Path

import pytest
from minio import Minio

from e2e.cluster import RELEASE, Release, run
from inkloop.sample import PAGES, draw_page


@pytest.fixture(scope="session")
def release(request):
    values = {
        "image": os.environ["E2E_IMAGE"],
        "allowedHosts": [f"{RELEASE}-s3"],
        "transcribe": {"coolDownSeconds": 15},
        "presets": {"declared": {"description": "From the chart's values"}},
    }
    release = Release(f"inkloop-e2e-{secrets.token_hex(3)}", values, shlex.split(os.environ["E2E_HELM_ARGS"]))
    run("kubectl", "create", "namespace", release.namespace)
    run("kubectl", "label", "namespace", release.namespace, "pod-security.kubernetes.io/enforce=restricted")
    # The definition outlives its release, and Helm will not take one over from another.
    if run("kubectl", "get", "crd", "transcriptionjobs.inkloop.dev", "--ignore-not-found"):
        values["installCRD"] = False
    yield release
    if request.session.testsfailed:
        print(f"\nThe namespace {release.namespace} is kept:\n{release.kubectl('get', 'pods')}")
    else:
        run("kubectl", "delete", "namespace", release.namespace, "--timeout=3m")


@pytest.fixture(scope="session")
def pdf(tmp_path_factory):
    if os.environ["E2E_PDF"]:
        return Path(os.environ["E2E_PDF"])
    file = tmp_path_factory.mktemp("scans") / "volume.pdf"
    first, *others = (draw_page(text, seed) for seed, text in enumerate(PAGES))
    first.save(file, save_all=True, append_images=others, resolution=200)
    return file


@pytest.fixture
def store(release):
    """A client of the bundled S3 store."""
    keys = release.secret("s3")
    with release.forwarded(f"service/{RELEASE}-s3", 8333) as address:
        yield Minio(
            endpoint=address,
            access_key=keys["accessKey"],
            secret_key=keys["secretKey"],
            secure=False,
            region="us-east-1",
        )
