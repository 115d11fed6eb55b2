"""A job's life, through the real operator."""

import time

import httpx2
from sqlalchemy import update

from inkloop.core.errors import BadInput
from inkloop.core.states import Stop
from inkloop.store.tables import Document
from tests.api import eventually
from tests.kubernetes.jobs import PUBLIC_URL
from tests.servers import HOST

SOME_PASSES = 1  # seconds


def document_ids(api):
    return [document.id for document in api.listed("ListDocuments", "documents")]


def download(api, export):
    signed = api.call("GetExport", document_id=export["url"].split("/")[-3], export_id=export["url"].split("/")[-1])
    return api.http("GET", signed.url).raise_for_status().text


def test_people_verify_and_the_job_completes_with_its_exports(plane, api, new_job, pdf):
    job = new_job(source=pdf(2), export={"formats": ["txt", "json"]})
    status = job.until(lambda status: status.get("phase") == "Verifying" and status["pages"]["read"] == 2)
    assert status["link"] == f"{PUBLIC_URL}/documents/{job.document.id}"
    assert status["pace"]["window"] == 5
    assert job.says("Complete", "Verifying")["status"] == "False"
    assert job.document.get().title == "register-2"

    job.document.confirm(1, "Baptisms")
    job.document.confirm(2, "Burials")
    plane.kubectl("wait", "--for=condition=Complete", "--namespace=archive", f"tj/{job.name}")
    status = job.status
    assert [export["format"] for export in status["exports"]] == ["txt", "json"]
    assert "Burials" in download(api, status["exports"][0])
    assert {condition["observedGeneration"] for condition in status["conditions"]} == {1}
    heading, row = plane.kubectl("get", "tj", job.name, "--namespace=archive").splitlines()
    columns = dict(zip(heading.split(), row.split(), strict=True))
    assert (columns["PHASE"], columns["VERIFIED"], columns["LINK"]) == ("Complete", "2", status["link"])
    assert eventually(lambda: {"DocumentsReady", "Verifying", "Exported"} <= {it["reason"] for it in job.events()})

    job.document.call("UndoPage", 2)
    assert job.reaches("Verifying")["exports"] == []
    job.document.confirm(2, "Marriages")
    assert "Marriages" in download(api, job.reaches("Complete")["exports"][0])


def test_an_unattended_job_reads_all_confirms_none_and_reports_failed_pages(new_job, pdf, script):
    script.faults[3] = [BadInput("The page is torn.") for _ in range(3)]
    job = new_job(source=pdf(8), mode="unattended")
    status = job.reaches("Complete")
    assert status["pages"] == {"total": 8, "read": 7, "verified": 0, "skipped": 0, "blank": 0, "failed": 1}
    assert status["failedPages"] == [{"document": job.document.id, "number": 3, "reason": "The page is torn."}]
    assert "1 page failed" in job.says("Complete", "ExportedWithFailures")["message"]


def test_edits_take_effect_on_a_running_job(new_job, pdf, script):
    job = new_job(source=pdf(8), suspend=True, budgetUSD=0.5, concurrency={"readSeconds": 30, "verifySeconds": 9})
    status = job.until(lambda status: status.get("phase") == "Suspended" and status["pages"]["total"] == 8)
    assert status["pace"] == {"readSeconds": 30, "verifySeconds": 9, "window": 5, "concurrency": 4}
    assert job.document.get().budget_usd == 0.5
    assert script.started == []

    pace = job.edit(suspend=False, budgetUSD=20, window=3, concurrency={"readSeconds": 40})["pace"]
    assert (pace["window"], pace["concurrency"], pace["cappedBy"]) == (3, 3, "window")
    assert job.document.get().budget_usd == 20
    job.until(lambda status: status["pages"]["read"] >= 3)

    pace = job.edit(window=None, concurrency={"max": 2})["pace"]
    assert (pace["window"], pace["concurrency"], pace["cappedBy"]) == (6, 2, "maximum")
    job.edit(mode="unattended")
    assert job.reaches("Complete")["pages"]["read"] == 8


def test_raising_the_budget_resumes_a_stopped_job(deployment, new_job, pdf):
    job = new_job(source=pdf(2), budgetUSD=1)
    job.reaches("Verifying")
    deployment.execute(update(Document).filter_by(id=job.document.id).values(stop=Stop.BUDGET, spent=1_000_000))
    assert job.reaches("BudgetStop")["spentUSD"] == 1
    assert job.says("Suspended", "BudgetStop")["status"] == "True"
    assert job.edit(budgetUSD=2)["phase"] == "Verifying"


def test_a_persons_pause_stands_and_a_quiet_job_is_not_written_to(new_job, pdf):
    job = new_job(source=pdf(2))
    job.until(lambda status: status.get("phase") == "Verifying" and status["pages"]["read"] == 2)
    job.document.call("PauseDocument")
    job.reaches("Suspended")
    before = job.get()["metadata"]
    time.sleep(SOME_PASSES)
    assert job.document.get().state == "paused"
    assert job.get()["metadata"] == before
    assert "finalizers" not in before


def test_a_recreated_job_adopts_the_document_that_was_kept(api, new_job, pdf):
    job = new_job(source=pdf(2))
    job.reaches("Verifying")
    document = job.document
    document.confirm(1, "Baptisms")
    job.delete()
    again = new_job(name=job.name, source=pdf(2))
    assert again.reaches("Verifying")["pages"]["verified"] == 1
    again.delete()
    changed = new_job(name=job.name, source=pdf(2), engine="another")
    assert "keeps the preset plain-text and the engine local" in changed.says("Ready", "SettingsDiffer")["message"]
    assert document_ids(api) == [document.id]


def test_the_delete_policy_removes_the_document_until_it_is_taken_back(api, new_job, pdf):
    doomed, spared = (new_job(source=pdf(1), deletionPolicy="Delete") for _ in range(2))
    kept = spared.document.id
    doomed.reaches("Verifying")
    spared.edit(deletionPolicy="Keep")
    assert "finalizers" not in spared.get()["metadata"]
    doomed.delete()
    spared.delete()
    assert document_ids(api) == [kept]


def test_a_document_deleted_behind_the_jobs_back_is_not_made_again(api, new_job, pdf):
    job = new_job(source=pdf(1))
    job.reaches("Verifying")
    job.document.call("DeleteDocument")
    assert job.says("Failed", "DocumentMissing")["status"] == "True"
    assert job.edit(budgetUSD=3)["phase"] == "Failed"
    assert document_ids(api) == []


def test_a_failed_document_goes_with_its_job_so_that_the_next_tries_again(api, new_job, site, pdf):
    job = new_job(source={"url": f"{site.url}/register-1.pdf"})
    assert "404" in job.says("Failed", "DocumentFailed")["message"]
    job.delete()
    eventually(lambda: document_ids(api) == [])
    assert new_job(name=job.name, source=pdf(1)).reaches("Verifying")["pages"]["total"] == 1


def test_a_job_takes_over_an_existing_document(api, new_job):
    document = api.add(7)
    document.call("SetBudget", budget_usd=3)
    job = new_job(source={"document": document.id}, mode="unattended")
    assert job.reaches("Complete")["pages"]["read"] == 7
    assert document.get().budget_usd == 3


def test_an_unknown_engine_is_reported(api, new_job, pdf):
    job = new_job(source=pdf(1), engine="oracle", deletionPolicy="Delete")
    assert "no engine 'oracle'" in job.says("Ready", "Refused")["message"]
    assert eventually(job.events)[0]["type"] == "Warning"
    assert document_ids(api) == []


def test_a_killed_operator_goes_on_where_it_was(plane, api, operator, new_job, site, pdf):
    working, forgotten = new_job(source=pdf(1)), new_job(source=pdf(2), mode="unattended")
    failed, doomed = (
        new_job(source={"url": f"{site.url}/register-3.pdf"}),
        new_job(source=pdf(4), deletionPolicy="Delete"),
    )
    exports, ids = forgotten.reaches("Complete")["exports"], {working.document.id, forgotten.document.id}
    failed.reaches("Failed")
    doomed.reaches("Verifying")
    operator.kill()

    # As if the kill had come just before these jobs' first status was written.
    for job in (forgotten, doomed):
        plane.patch(f"{job.path}/status", {"status": None}).raise_for_status()
    plane.request("DELETE", doomed.path).raise_for_status()
    failed.delete()  # no finalizer holds it
    retried = new_job(name=failed.name, source=pdf(3))
    working.document.confirm(1, "Baptisms")
    operator.start()

    assert forgotten.reaches("Complete")["exports"] == exports
    working.reaches("Complete")
    retried.reaches("Verifying")
    doomed.delete()
    assert set(document_ids(api)) == ids | {retried.document.id}
    assert httpx2.get(f"http://{HOST}:{operator.health_port}/healthz", trust_env=False).is_success
