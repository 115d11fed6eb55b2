"""What a job, and the operator itself, cannot reach."""

import json
import secrets
from threading import Event

import pytest

from inkloop.config import Config
from inkloop.launch.background import in_background
from tests import deployments
from tests.api import eventually
from tests.kubernetes.jobs import Job, Operator


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/api/v1/namespaces/outside/secrets/any"),
        ("GET", "/api/v1/namespaces/inkloop/secrets/any"),
        ("GET", "/api/v1/namespaces/archive/secrets"),
        ("GET", "/apis/inkloop.dev/v1alpha1/transcriptionjobs"),
        ("DELETE", "/apis/inkloop.dev/v1alpha1/namespaces/archive/transcriptionjobs/any"),
        ("PATCH", "/apis/apps/v1/namespaces/inkloop/deployments/inkloop-transcribe"),
        ("PATCH", "/apis/apps/v1/namespaces/inkloop/deployments/inkloop-verify/scale"),
        ("PATCH", "/api/v1/namespaces/inkloop/configmaps/any"),
    ],
)
def test_the_operator_has_no_more_rights_than_it_needs(plane, operator, method, path):
    assert plane.request(method, path, token=operator.token).status_code == 403


def test_only_a_secret_of_the_jobs_own_namespace_is_used(operator, new_job, new_secret, site, pdf):
    secret = new_secret({"authorization": "Bearer library"}, namespace="library")
    job = new_job(source={"url": pdf(1)["url"] + "?signature=hush", "secretRef": secret})
    assert "no Secret" in job.says("Ready", "SourceUnusable")["message"]
    new_secret({"authorization": "Bearer archive\n"}, name=secret["name"])
    shown = json.dumps([job.reaches("Verifying"), job.events()]) + operator.log.read_text()
    assert site.seen == [("/register-1.pdf?signature=hush", "Bearer archive")]
    assert "hush" not in shown
    assert "Bearer" not in shown


def test_a_secret_is_sent_nowhere_until_it_is_labelled(plane, new_job, new_secret, site, pdf):
    secret = new_secret({"authorization": "Bearer of another program"}, label=None)
    job = new_job(source={"url": pdf(1)["url"], "secretRef": secret})
    command = f"kubectl --namespace archive label secret {secret['name']} inkloop.dev/credentials=true"
    assert job.says("Ready", "SourceUnusable")["message"].endswith(command)
    assert site.seen == []
    labelled = {"metadata": {"labels": {"inkloop.dev/credentials": "true"}}}
    plane.patch(f"/api/v1/namespaces/archive/secrets/{secret['name']}", labelled).raise_for_status()
    job.reaches("Verifying")


def test_a_buckets_secret_needs_the_label_too(new_job, new_secret, folder, pdf):
    secret = new_secret(folder.credentials, label="false")
    reading = new_job(source={"s3": folder.place | {"prefix": folder.prefix}, "secretRef": secret})
    writing = new_job(source=pdf(1), mode="unattended", export={"s3": folder.place | {"secretRef": secret}})
    assert "not labelled" in reading.says("Ready", "SourceUnusable")["message"]
    assert "not labelled" in writing.says("Complete", "ExportFailed")["message"]


def test_a_job_reaches_only_its_namespaces_workspace(api, new_job, pdf):
    ours = new_job(source=pdf(1))
    twin = new_job("library", name=ours.name, source=pdf(1), deletionPolicy="Delete")
    intruder = new_job("library", source={"document": ours.document.id}, suspend=True)
    unwatched = new_job("outside", source=pdf(1))
    assert "no document" in intruder.says("Ready", "Refused")["message"]
    assert twin.document.get().id != ours.document.id
    assert ours.reaches("Verifying")
    assert [document.id for document in api.listed("ListDocuments", "documents")] == [ours.document.id]
    assert unwatched.status == {}


def test_a_bucket_that_never_answers_holds_up_no_other_job(new_job, plain_site, pdf):
    answer = plain_site.files["/scans"] = Event()
    stuck = [new_job(source={"s3": {"endpoint": plain_site.url, "bucket": "scans", "prefix": ""}}) for _ in range(10)]
    eventually(lambda: len(plain_site.seen) >= len(stuck))
    new_job(source=pdf(1), mode="unattended").reaches("Complete")
    assert [job.status for job in stuck] == [{}] * len(stuck)
    answer.set()
    assert stuck[0].says("Ready", "SourceUnusable")


@pytest.fixture(scope="module")
def strict(plane, tmp_path_factory):
    """A server and an operator that allow no private host. The operator has lost its rights in one namespace."""
    for namespace in ("strict", "closed"):
        plane.create_namespace(namespace)
    config = Config(**deployments.settings(operator_token=secrets.token_hex()))
    with in_background(deployments.one_process(tmp_path_factory.mktemp("data"), config)) as deployment:
        operator = Operator(plane, deployment, "strict", {"strict": "default", "closed": "default"})
        plane.kubectl("delete", "rolebinding", "inkloop-operator-jobs", "--namespace=closed")
        operator.start(INKLOOP_OPERATOR_ALLOWED_HOSTS="[]")
        yield operator
        operator.kill()


def test_a_host_that_is_not_allowed_is_never_asked(plane, strict, site, plain_site, pdf):
    bucket = {"s3": {"endpoint": plain_site.url, "bucket": "scans", "prefix": ""}}
    by_url, by_bucket = (Job(plane, None, "strict", {"source": source}).create() for source in (pdf(1), bucket))
    assert "not a public address" in by_url.says("Failed", "DocumentFailed")["message"]
    assert "not a public address" in by_bucket.says("Ready", "SourceUnusable")["message"]
    assert site.seen == plain_site.seen == []


def test_losing_one_namespace_does_not_stop_the_others(plane, strict):
    eventually(lambda: "attempt #1 failed; will retry" in strict.log.read_text())  # with a limit, kopf says "#1/9"
    assert Job(plane, None, "strict", {"source": {"document": "unknown"}}).create().says("Ready", "Refused")
