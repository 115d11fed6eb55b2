"""Short ways for tests to run the operator, to use jobs, and to offer scans."""

import io
import json
import os
import secrets
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from threading import Event

from minio import Minio

from tests.api import Doc, eventually
from tests.servers import HOST, free_port

PUBLIC_URL = "https://inkloop.example.org"


class Operator:
    """The real command, with no more rights than the chart gives it."""

    def __init__(self, plane, deployment, namespace, workspaces):
        self.token = plane.install(namespace, workspaces)
        self.log, self.health_port, self.process = plane.folder / f"{namespace}.log", free_port(), None
        settings = {
            "NAMESPACE": namespace,
            "DEPLOYMENT": "inkloop-transcribe",
            "WORKSPACES": json.dumps(workspaces),
            "PUBLIC_URL": PUBLIC_URL,
            "ALLOWED_HOSTS": json.dumps([HOST]),
            "HEALTH_HOST": HOST,
            "HEALTH_PORT": self.health_port,
            "POLL_SECONDS": 0.2,
            "MIN_REPLICAS": 1,
            "MAX_REPLICAS": 6,
            "COOL_DOWN_SECONDS": 1,
        }
        # Without KUBERNETES_*, tests that run in a pod cannot reach that pod's cluster.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("INKLOOP_", "KUBE"))}
        self.environment = inherited | {f"INKLOOP_OPERATOR_{name}": str(value) for name, value in settings.items()}
        self.environment |= {
            "KUBECONFIG": str(plane.kubeconfig(namespace, self.token)),
            "INKLOOP_SERVER": deployment.server.url,
            "INKLOOP_TOKEN": deployment.config.secret("operator_token"),
        }

    def start(self, **variables):
        command = [Path(sys.executable).with_name("inkloop-operator")]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self.environment | variables, stdout=log, stderr=log)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Job:
    def __init__(self, plane, api, namespace, spec, name=None):
        self.plane, self.api, self.namespace, self.spec = plane, api, namespace, spec
        self.name = name or f"job-{secrets.token_hex(4)}"
        self.all = f"/apis/inkloop.dev/v1alpha1/namespaces/{namespace}/transcriptionjobs"
        self.path = f"{self.all}/{self.name}"

    def submit(self, **query):
        body = {"apiVersion": "inkloop.dev/v1alpha1", "kind": "TranscriptionJob", "metadata": {"name": self.name}}
        return self.plane.request("POST", self.all, json={**body, "spec": self.spec}, params=query)

    def create(self):
        self.submit().raise_for_status()
        return self

    def get(self):
        return self.plane.get(self.path)

    @property
    def status(self):
        return self.get().get("status", {})

    @property
    def document(self):
        (document_id,) = eventually(lambda: self.status.get("documents"))
        return Doc(self.api, document_id)

    def edit(self, **spec):
        generation = self.plane.patch(self.path, {"spec": spec}).raise_for_status().json()["metadata"]["generation"]
        return self.until(lambda status: status.get("observedGeneration") == generation)

    def delete(self):
        self.plane.request("DELETE", self.path)
        eventually(lambda: self.plane.request("GET", self.path).status_code == 404)

    def until(self, check):
        deadline = time.monotonic() + 120
        while not check(status := self.status):
            assert time.monotonic() < deadline, status
            time.sleep(0.1)
        return status

    def reaches(self, phase):
        return self.until(lambda status: status.get("phase") == phase and status.get("conditions"))

    def says(self, kind, reason):
        def found(status):
            return [it for it in status.get("conditions", []) if (it["type"], it["reason"]) == (kind, reason)]

        return found(self.until(found))[0]

    def events(self):
        about = f"involvedObject.name={self.name}"
        return self.plane.get(f"/api/v1/namespaces/{self.namespace}/events", fieldSelector=about)["items"]


class Folder:
    """A prefix of a real bucket."""

    def __init__(self, seaweedfs):
        self.prefix = f"box-{secrets.token_hex(4)}"
        self.place = {"endpoint": seaweedfs.url, "bucket": "ready"}
        self.credentials = {"accessKeyId": seaweedfs.access_key, "secretAccessKey": seaweedfs.secret_key}
        self.client = Minio(
            endpoint=seaweedfs.url.removeprefix("http://"),
            access_key=seaweedfs.access_key,
            secret_key=seaweedfs.secret_key,
            secure=False,
            region="us-east-1",
        )

    def put(self, name, content):
        key = f"{self.prefix}/{name}"
        self.client.put_object(bucket_name="ready", object_name=key, data=io.BytesIO(content), length=len(content))

    def read(self, name):
        return self.client.get_object(bucket_name="ready", object_name=f"{self.prefix}/{name}").data.decode()


class Site(BaseHTTPRequestHandler):
    """Serves `server.files`, and notes each request's path and Authorization header in `server.seen`."""

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        content = self.server.files.get(self.path.partition("?")[0])
        if isinstance(content, Event):
            content.wait(60)
            content = None
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass
