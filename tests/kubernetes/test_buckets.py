"""Sources and exports in a real S3 store."""

import json

import pytest

from inkloop.core.errors import BadInput, TooLarge
from inkloop.v1.ingest_pb2 import Document
from inkloop_operator import exports, sources, status
from inkloop_operator.job import ExportedFile, Job
from tests import scans
from tests.api import Doc


def test_a_prefix_gives_a_document_for_each_pdf_and_folder_and_exports_under_their_names(
    api, operator, new_job, new_secret, folder
):
    for name in ("diary 1/10.jpg", "diary 1/2.jpg", "loose.png", ".hidden/1.jpg"):
        folder.put(f"in/{name}", scans.encoded(1))
    folder.put("in/Åbo+1841.pdf", scans.pdf(2))
    folder.put("in/notes.txt", b"named as left out")
    folder.put("in/torn.pdf", b"not a scan")
    folder.put("inn/other.pdf", scans.pdf(1))
    secret = new_secret(folder.credentials)
    job = new_job(
        source={"s3": folder.place | {"prefix": f"{folder.prefix}/in", "each": True}, "secretRef": secret},
        mode="unattended",
        export={"s3": folder.place | {"prefix": f"{folder.prefix}/out", "secretRef": secret}},
    )
    found = job.reaches("Complete")
    pages = {Doc(api, it).get().title: [page.source for page in Doc(api, it).pages()] for it in found["documents"]}
    assert pages == {
        "diary 1": ["diary 1/2.jpg", "diary 1/10.jpg"],
        "in": ["loose.png"],
        "torn": ["torn.pdf"],
        "Åbo+1841": ["Åbo+1841.pdf"] * 2,
    }
    names = {export["location"].removeprefix(f"s3://ready/{folder.prefix}/") for export in found["exports"]}
    assert names == {"out/diary 1.txt", "out/in.txt", "out/Åbo+1841.txt"}
    assert "page 2" in folder.read("out/Åbo+1841.txt")
    assert "1 of 4 documents failed" in job.says("Complete", "ExportedWithFailures")["message"]
    shown = json.dumps([found, job.events()]) + operator.log.read_text()
    assert "X-Amz" not in shown
    assert folder.credentials["secretAccessKey"] not in shown


def test_a_failed_export_is_reported_and_tried_again(plane, new_job, new_secret, folder):
    folder.put("will.pdf", scans.pdf(1))
    wrong = new_secret(folder.credentials | {"secretAccessKey": "wrong"})
    job = new_job(
        source={"s3": folder.place | {"key": f"{folder.prefix}/will.pdf"}, "secretRef": new_secret(folder.credentials)},
        title="The last will",
        mode="unattended",
        export={"s3": folder.place | {"prefix": folder.prefix, "secretRef": wrong}},
    )
    failure = job.says("Complete", "ExportFailed")
    assert (failure["status"], "403" in failure["message"]) == ("False", True)
    secret = f"/api/v1/namespaces/archive/secrets/{wrong['name']}"
    plane.patch(secret, {"stringData": folder.credentials}).raise_for_status()
    job.reaches("Complete")
    assert "page 1" in folder.read("will.txt")
    plane.request("DELETE", secret).raise_for_status()
    assert job.edit(budgetUSD=1)["phase"] == "Complete"


def test_a_job_waits_for_its_credentials_and_its_scans(new_job, new_secret, folder):
    job = new_job(source={"s3": folder.place | {"prefix": folder.prefix}})
    assert "AccessDenied" in job.says("Ready", "SourceUnusable")["message"]
    job.edit(source={"secretRef": new_secret({"password": "of something else"})})
    assert "needs the key accessKeyId" in job.says("Ready", "SourceUnusable")["message"]
    job.edit(source={"secretRef": new_secret(folder.credentials)})
    assert "no PDF, image or ZIP" in job.says("Ready", "SourceUnusable")["message"]
    folder.put("1.jpg", scans.encoded(1))
    assert job.reaches("Verifying")["pages"]["total"] == 1


def test_a_source_that_is_empty_or_too_large_is_refused():
    with pytest.raises(BadInput):
        sources.divide(["a.pdf/", "Thumbs.db"], each=False)
    with pytest.raises(TooLarge):
        sources.divide([f"{number}.pdf" for number in range(1001)], each=True)


def finished_job(titles):
    source = {"s3": {"endpoint": "https://s3.example.org", "region": "r", "bucket": "scans", "each": True}}
    export = {"formats": ["txt"], "s3": source["s3"] | {"prefix": "out", "secretRef": {"name": "key"}}}
    spec = {"source": source, "mode": "verify", "suspend": False, "export": export, "deletionPolicy": "Keep"}
    about = {"namespace": "archive", "name": "job", "uid": "1", "generation": 1, "resourceVersion": "1"}
    documents = [Document(id=f"{number:016x}", title=title, state="done") for number, title in enumerate(titles)]
    ids = [document.id for document in documents]
    return Job.model_validate({"metadata": about, "spec": spec, "status": {"documents": ids}}), documents


def test_exports_neither_overwrite_each_other_nor_leave_their_folder():
    job, documents = finished_job(["a", "a", "../\u202eb"])
    keys = [file.key for file in exports.wanted_files(job.spec, documents)]
    assert keys == [f"out/a-{documents[0].id}.txt", f"out/a-{documents[1].id}.txt", "out/..-b.txt"]


def test_the_status_of_a_thousand_documents_stays_small():
    job, documents = finished_job(map(str, range(1000)))
    written = exports.Outcome([ExportedFile(format="txt", url="u" * 100, location="l" * 100)] * 1000, hash="h")
    status.describe(job, documents, written, "https://inkloop.example.org", "2027-01-01T00:00:00Z")
    assert (job.status.phase, job.status.link) == ("Complete", "https://inkloop.example.org/")
    assert len(json.dumps(job.status.as_json())) < 30_000
