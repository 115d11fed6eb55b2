"""What the API server accepts and refuses by itself."""

import pytest
import yaml

from inkloop.core import formats
from tests.kubernetes.control_plane import ROOT
from tests.kubernetes.jobs import Job

URL = {"url": "https://archive.example.org/a.pdf"}
PREFIX = {"s3": {"bucket": "scans", "prefix": "a/"}}


def test_the_examples_are_accepted(plane):
    made = plane.kubectl("apply", "--dry-run=server", "--namespace=outside", "--filename", ROOT / "crds/examples")
    assert made.count("created") == len(list((ROOT / "crds/examples").iterdir()))


def test_a_job_keeps_its_document_and_exports_text_by_default(plane):
    spec = Job(plane, None, "outside", {"source": URL}).submit(dryRun="All").json()["spec"]
    assert (spec["deletionPolicy"], spec["mode"], spec["export"]) == ("Keep", "verify", {"formats": ["txt"]})


def test_a_job_can_ask_for_every_export_format():
    (version,) = yaml.safe_load((ROOT / "crds/transcriptionjobs.yaml").read_text())["spec"]["versions"]
    export = version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["export"]
    assert set(export["properties"]["formats"]["items"]["enum"]) == set(formats.ENDINGS)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"source": {}}, "exactly one of url, s3 and document"),
        ({"source": URL | PREFIX}, "exactly one of url, s3 and document"),
        ({"source": {"url": "http://archive.example.org/a.pdf"}}, "looks like https://"),
        ({"source": {"url": "https://me:word@archive.example.org/a.pdf"}}, "no password"),
        ({"source": {"s3": {"bucket": "scans"}}}, "either key or prefix"),
        ({"source": {"s3": {"bucket": "scans", "key": "a.pdf", "prefix": ""}}}, "either key or prefix"),
        ({"source": {"s3": {"bucket": "scans", "key": "a.pdf", "each": True}}}, "Give a prefix"),
        ({"source": {"s3": {"bucket": "s3://scans", "prefix": ""}}}, "only the bucket's name"),
        ({"source": {"s3": PREFIX["s3"] | {"endpoint": "https://s3.example.org/scans"}}}, "with no path"),
        ({"source": {"s3": PREFIX["s3"] | {"each": True}}, "title": "One"}, "Leave title out"),
        ({"source": URL | {"secretRef": {"name": "library/key"}}}, "job's own namespace"),
        ({"source": {"document": "abc", "secretRef": {"name": "key"}}}, "needs no credentials"),
        ({"source": {"document": "abc"}, "deletionPolicy": "Delete"}, "only documents that it made"),
        ({"source": {"document": "abc"}, "engine": "local"}, "its own title, preset and engine"),
        ({"source": URL, "budgetUSD": -1}, "greater than or equal to 0"),
        ({"source": URL, "concurrency": {"verifySeconds": 0}}, "greater than 0"),
        ({"source": URL, "export": {"formats": ["mp3"]}}, "supported values"),
        ({"source": URL, "export": {"s3": {"bucket": "texts"}}}, "secretRef: Required"),
        ({"source": URL, "workspace": "library"}, "unknown field"),
        ({"source": URL | {"secretRef": {"name": "key", "namespace": "library"}}}, "unknown field"),
    ],
)
def test_a_bad_spec_is_refused(plane, spec, words):
    reply = Job(plane, None, "outside", spec).submit(dryRun="All", fieldValidation="Strict")
    assert reply.is_client_error
    assert words in reply.json()["message"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"source": {"s3": {"prefix": "b/"}}}, "source cannot be changed"),
        ({"source": {"s3": None, **URL}}, "source cannot be changed"),
        ({"preset": "ledger"}, "cannot be changed"),
        ({"engine": None}, "cannot be changed"),
        ({"mode": "verify"}, "already asked for every page"),
    ],
)
def test_an_edit_that_could_not_take_effect_is_refused(plane, edit, words):
    job = Job(plane, None, "outside", {"source": PREFIX, "engine": "local", "mode": "unattended"}).create()
    assert words in plane.patch(job.path, {"spec": edit}).json()["message"]
    assert plane.patch(job.path, {"spec": {"source": {"secretRef": {"name": "new"}}}}).is_success
