import base64

import pytest
from sqlalchemy import select

from inkloop.store.tables import Task
from tests import scans
from tests.api import eventually
from tests.providers import KEY


def test_the_makers_own_clients_accept_the_stand_ins(ocr_stand_in):
    from azure.ai.documentintelligence import DocumentIntelligenceClient
    from azure.ai.documentintelligence.models import AnalyzeDocumentRequest
    from azure.core.credentials import AzureKeyCredential
    from mistralai.client import Mistral

    ocr_stand_in.reset()
    ocr_stand_in.retry_after, ocr_stand_in.statuses = 0, ["running"]
    azure = DocumentIntelligenceClient(ocr_stand_in.url, AzureKeyCredential(KEY), use_env_settings=False)
    request = AnalyzeDocumentRequest(bytes_source=scans.encoded(1))
    (page,) = azure.begin_analyze_document("prebuilt-read", request, polling_interval=0).result().pages
    assert (page.width, page.lines[0].content, page.words[1].confidence) == (120, "Anno 1742", 0.4)

    image = {"type": "image_url", "image_url": "data:image/jpeg;base64," + base64.b64encode(scans.encoded(1)).decode()}
    mistral = Mistral(api_key=KEY, server_url=ocr_stand_in.url)
    (page,) = mistral.ocr.process(model="mistral-ocr-4-0", document=image, confidence_scores_granularity="word").pages
    assert (page.markdown, page.confidence_scores.word_confidence_scores[1].confidence) == ("# Anno 1742", 0.4)


@pytest.mark.parametrize(("name", "usd", "corner"), [("azure", 0.0015, (120, 80)), ("mistral", 0.004, (9, 9))])
def test_a_service_reads_under_the_budget_and_the_cache(api, ocr, name, usd, corner):
    document = api.add(3, preset=name, budget_usd=2.5 * usd)
    assert (document.get().state, document.get().spent_usd, len(ocr.submitted)) == ("budget_stop", 2 * usd, 2)
    document.call("SetBudget", budget_usd=1)
    document.settle()
    (line,) = document.call("GetPage", 1).reading.lines
    assert [(word.text, word.confidence, word.doubtful) for word in line.words] == [
        ("Anno", 0.99, False),
        ("1742", 0.4, True),
    ]
    assert (line.polygon[2].x, line.polygon[2].y) == corner

    again = api.add(3, preset=name)
    assert (again.text(3), again.get().spent_usd, len(ocr.submitted)) == ("Anno 1742", 0, 3)
    assert [engine.problem for engine in api.call("ListEngines", names=[name], check=True).engines] == [""]


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_polling_holds_no_worker_and_uses_no_attempt(api, ocr, deployment):
    ocr.status = "running"
    document = api.start(1, preset="azure")
    eventually(lambda: len(ocr.polls) >= 2)
    waiting = select(Task.attempts).filter_by(document_id=document.id, claim=None)
    assert eventually(lambda: deployment.rows(waiting)) == [0]
    ocr.status = "succeeded"
    assert (document.text(1), len(ocr.submitted), len(document.charges())) == ("Anno 1742", 1, 1)


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_trouble_with_a_service_has_the_consequences_of_its_kind(api, ocr):
    api.call("ApplyPreset", yaml="name: once\nsteps: {read: {retries: 0}}")
    api.call("ApplyPreset", yaml="name: hurried\nsteps: {read: {retries: 0, timeout_seconds: 0.9}}")
    ocr.errors, ocr.statuses = [429], ["failed"]
    document = api.add(1, preset="azure")
    assert [charge.outcome for charge in document.charges()] == ["rate_limited", "submitted", "submitted"]
    assert document.text(1) == "Anno 1742"
    assert "refuses its key" in api.add(1, preset="once", engine="mistral-wrong-key").get().reason
    ocr.status = "running"
    assert "0.9 seconds" in api.add(1, preset="hurried", engine="azure").pages()[0].failure
