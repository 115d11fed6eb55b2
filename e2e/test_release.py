"""The life of one release, from install to reinstall. Each test goes on from the one before."""

import json
import socket
import ssl
import subprocess

import httpx2
import pytest

from e2e.cluster import RELEASE, until
from tests.servers import program

BUCKET = {"endpoint": f"http://{RELEASE}-s3:8333", "bucket": "archive"}
CREDENTIALS = {"name": "archive"}
SOURCE = {"s3": BUCKET | {"key": "scans/volume.pdf"}, "secretRef": CREDENTIALS}
CORRECTION = "Corrected before the pods were deleted."
SECRETS = ("tokens", "postgresql", "nats", "s3")


def apply_job(release, name, **spec):
    export = {"formats": ["txt", "json"], "s3": BUCKET | {"prefix": name, "secretRef": CREDENTIALS}}
    release.apply("inkloop.dev/v1alpha1", "TranscriptionJob", name, spec={"source": SOURCE, "export": export, **spec})


def status(release, job):
    return release.get("transcriptionjob", job).get("status", {})


def pages(release, job):
    (document,) = until(lambda: status(release, job).get("documents"), "the job's document")
    return release.grpcurl("VerifyService/ListPages", document_id=document)["pages"]


def confirm(release, page, **text):
    where = {"document_id": page["document_id"], "page": page["id"]}
    until(lambda: release.grpcurl("VerifyService/GetPage", **where, wait=True)["settled"], "a reading")
    reading = release.grpcurl("VerifyService/OpenPage", **where)["reading"]
    return release.grpcurl("VerifyService/ConfirmPage", **where, reading_id=reading["id"], **text)


def exported(release, store, job):
    release.kubectl("wait", f"transcriptionjob/{job}", "--for=condition=Complete", "--timeout=10m")
    return json.load(store.get_object(bucket_name="archive", object_name=f"{job}/volume.json"))["pages"]


def test_the_chart_installs_at_the_restricted_level_and_passes_its_test(release):
    release.deploy("install")
    assert "Succeeded" in release.helm("test")
    assert "declared" in [preset["name"] for preset in release.grpcurl("PresetService/ListPresets")["presets"]]


def test_the_bundled_servers_admit_nobody_without_credentials(release):
    with release.forwarded(f"service/{RELEASE}-postgresql", 5432) as address:
        command = [program("psql"), f"postgresql://inkloop:wrong@{address}/postgres", "--command=SELECT 1"]
        assert "password authentication failed" in subprocess.run(command, capture_output=True, text=True).stderr
    with (
        release.forwarded(f"service/{RELEASE}-nats", 4222) as address,
        socket.create_connection(address.split(":")) as nats,
    ):
        assert b'"auth_required":true' in nats.makefile("rb").readline()
    with release.forwarded(f"service/{RELEASE}-s3", 8333) as address:
        assert httpx2.get(f"http://{address}/inkloop", trust_env=False).status_code == 403
    tls = ssl.create_default_context(cadata=release.kubectl("exec", f"{RELEASE}-s3-0", "--", "cat", "/tmp/grpc.crt"))
    tls.check_hostname = False
    with (
        release.forwarded(f"pod/{RELEASE}-s3-0", 18333) as address,
        tls.wrap_socket(socket.create_connection(address.split(":"))) as s3_grpc,
        pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"),
    ):
        s3_grpc.recv(1)


def test_a_job_with_l_30_and_h_9_gets_four_transcribers(release, store, pdf):
    store.make_bucket(bucket_name="archive")
    store.fput_object(bucket_name="archive", object_name="scans/volume.pdf", file_path=str(pdf))
    keys = release.secret("s3")
    release.apply(
        "v1", "Secret", "archive", stringData={"accessKeyId": keys["accessKey"], "secretAccessKey": keys["secretKey"]}
    )
    release.kubectl("label", "secret", "archive", "inkloop.dev/credentials=true")
    # The chart's policies keep the operator from the bundled store, which here stands in for an archive's.
    s3, operator = ({"matchLabels": {"app.kubernetes.io/component": name}} for name in ("s3", "operator"))
    policy = {"podSelector": s3, "ingress": [{"from": [{"podSelector": operator}]}]}
    release.apply("networking.k8s.io/v1", "NetworkPolicy", "archive", spec=policy)

    apply_job(release, "verified", concurrency={"readSeconds": 30, "verifySeconds": 9})
    release.await_transcribers(4)
    until(lambda: status(release, "verified").get("pace", {}).get("concurrency") == 4, "C = 4 in the status")


def test_it_gets_five_at_l_40(release):
    apply_job(release, "verified", concurrency={"readSeconds": 40, "verifySeconds": 9})
    release.await_transcribers(5)


def test_helm_upgrades_after_scaling_and_keeps_the_secrets_and_the_pool(release):
    before = [release.secret(name) for name in SECRETS]
    release.deploy("upgrade", "--set=gateway.replicas=2")
    assert [release.secret(name) for name in SECRETS] == before
    assert len(release.pods("gateway")) == 2
    assert release.get("deployment", f"{RELEASE}-transcribe")["spec"]["replicas"] == 5


def test_pages_are_confirmed_through_grpcurl(release):
    until(lambda: status(release, "verified")["phase"] == "Verifying", "the PDF to be split")
    first, second, *_ = pages(release, "verified")
    assert confirm(release, first)["state"] == "confirmed"
    assert confirm(release, second, text=CORRECTION)["state"] == "corrected"


def test_one_port_forward_serves_the_link_and_the_page_images(release):
    link, image = status(release, "verified")["link"], pages(release, "verified")[0]["image_url"]
    with (
        release.gateway() as address,
        httpx2.Client(base_url=f"http://{address}", follow_redirects=True, trust_env=False) as browser,
    ):
        browser.get(release.sign_in_link().removeprefix("http://localhost:8750")).raise_for_status()
        assert browser.get("/api/v1/me").json()["role"] == "admin"
        assert browser.get(link.removeprefix("http://localhost:8750")).status_code == 200
        assert browser.get(image).headers["content-type"].startswith("image/")


def test_deleting_the_operator_and_the_transcribers_mid_job_loses_nothing(release, store):
    # One page at a time: the job outlasts the deletion, and keeps no more than the minimum warm afterwards.
    apply_job(release, "unattended", mode="unattended", concurrency={"max": 1})
    until(lambda: "transcribing" in [page["state"] for page in pages(release, "unattended")], "a page to be in hand")
    release.kubectl("delete", "pods", "--selector=app.kubernetes.io/component in (operator,transcribe)", "--wait=false")
    assert status(release, "unattended")["phase"] != "Complete"

    read = exported(release, store, "unattended")
    assert [page["state"] for page in read] == ["transcribed"] * len(pages(release, "verified"))
    assert all(page["text"] for page in read)
    assert len(release.grpcurl("IngestService/ListDocuments")["documents"]) == 2
    assert pages(release, "verified")[1]["text"] == CORRECTION


def test_the_verified_pdf_becomes_an_export(release, store):
    seen = pages(release, "verified")
    texts = [page["text"] if page["verified"] else confirm(release, page)["text"] for page in seen]
    assert [page["text"] for page in exported(release, store, "verified")] == texts
    assert CORRECTION in store.get_object(bucket_name="archive", object_name="verified/volume.txt").read().decode()
    print(f"\n{release.kubectl('get', 'transcriptionjobs')}\n{texts[0][:300]}")


def test_a_pod_checks_the_set_up_and_makes_a_whole_backup(release):
    def in_pod(command):
        return release.kubectl("exec", f"deployment/{RELEASE}-ingest", "--", "sh", "-ec", command)

    in_pod("inkloop doctor")
    in_pod("inkloop backup - > /tmp/backup && inkloop restore /tmp/backup --dry-run")
    token = {"authorization": f"Bearer {release.secret('tokens')['metricsToken']}"}
    with release.gateway() as address:
        assert "inkloop_tasks" in httpx2.get(f"http://{address}/metrics", headers=token, trust_env=False).text


def test_the_pool_shrinks_afterwards(release):
    release.await_transcribers(1)


def test_helm_uninstall_does_not_hang(release):
    release.helm("uninstall", "--wait", "--timeout=2m")
    until(lambda: not release.get("pods")["items"], "the pods to end", seconds=90)


def test_a_reinstall_finds_the_jobs_and_the_data(release):
    release.deploy("install")
    (document,) = status(release, "verified")["documents"]
    headers = {"authorization": f"Bearer {release.secret('tokens')['adminToken']}"}
    with (
        release.gateway() as address,
        httpx2.Client(base_url=f"http://{address}", headers=headers, trust_env=False) as client,
    ):
        path = f"/api/v1/documents/{document}/pages/2"
        until(lambda: client.get(path).is_success, "the gateway to reach the services", seconds=30)
        page = client.get(path).json()
        assert page["text"] == CORRECTION
        assert client.get(page["image_url"], timeout=60).status_code == 200
