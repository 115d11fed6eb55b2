import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from inkloop.core.errors import BadInput
from tests import cluster, scans
from tests.api import eventually

ROOT = Path(__file__).parents[2]
TRACE = "0af7651916cd43dd8448eb211c80319c"


def metrics(api):
    text = api.http("GET", "/metrics", headers={"authorization": f"Bearer {api.server.token}"}).raise_for_status().text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return text, {(it.name.removeprefix("inkloop_"), *it.labels.values()): it.value for it in samples}


def test_metrics_follow_the_work_and_are_those_that_the_chart_asks_for(api, script, workspace):
    _, before = metrics(api)
    script.held.add(1)
    script.faults[2] = [BadInput("It cannot be read.")]
    document = api.start({"a.pdf": scans.pdf(2), "b.jpg": b"torn"})
    document.call("SetPace", read_seconds=30, verify_seconds=9)
    eventually(lambda: document.states() == ["transcribing", "failed", "failed"])
    document.call("OpenPage", 1)
    _, during = metrics(api)
    assert [during[name, document.id] for name in ("read_seconds", "verify_seconds", "concurrency")] == [30, 9, 4]
    assert min(during["tasks", "transcribe", "running"], during["verifiers_waiting",], during["database_bytes",]) >= 1
    assert (during["pages", workspace], during["spent_usd", workspace]) == (3, 0)
    for reason in ("BadInput", "unreadable page"):
        assert during["failures_total", reason] == before.get(("failures_total", reason), 0) + 1

    script.held.clear()
    document.settle()
    text, after = metrics(api)
    assert after["verifier_wait_seconds_total",] > before["verifier_wait_seconds_total",]
    asked = "".join((ROOT / "charts/inkloop/files" / name).read_text() for name in ("alerts.yaml", "panels.yaml"))
    assert set(re.findall(r"inkloop_\w+", asked)) <= set(re.findall(r"# TYPE (\w+)", text))


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["content-length"])))
        for of_service in request.resource_spans:
            service = next(it.value.string_value for it in of_service.resource.attributes if it.key == "service.name")
            spans = (span for scope in of_service.scope_spans for span in scope.spans)
            self.server.spans |= {(service, span.name) for span in spans if span.trace_id.hex() == TRACE}
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def test_one_trace_and_the_logs_follow_a_page_across_the_services(postgres, nats, seaweedfs, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as collector:
        collector.spans = set()
        threading.Thread(target=collector.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{collector.server_port}")
        monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "100")
        with cluster.on(tmp_path, postgres, nats, seaweedfs, log_level="info") as running:
            api = running.api
            document = api.draft({"1.jpg": scans.encoded(1), "2.jpg": scans.encoded(2), "2.txt": b"a"})
            headers = {"authorization": f"Bearer {api.server.token}", "traceparent": f"00-{TRACE}-b7ad6b7169203331-01"}
            api.http(
                "POST", f"/api/v1/documents/{document.id}/ingest", headers=headers, json={"transcriptions": "verified"}
            )
            expected = {
                ("inkloop-gateway", "POST /documents/{document_id}/ingest"),
                ("inkloop-ingest", "StartIngest"),
                ("inkloop-ingest", "publish inkloop.wake.transcribe"),
                ("inkloop-ingest", "split task"),
                ("inkloop-transcribe", "step task"),
                ("inkloop-verify", "StreamLessons"),
            }
            eventually(lambda: collector.spans >= expected, 60)
            document.settle()
            page_ids = {page.id for page in document.pages()}
        collector.shutdown()
    lines = [json.loads(line) for line in (tmp_path / "transcribe.log").read_text().splitlines()]
    steps = {
        (it["document_id"], it["page_id"] in page_ids, it["trace_id"]) for it in lines if "step task" in it["message"]
    }
    assert steps == {(document.id, True, TRACE)}
