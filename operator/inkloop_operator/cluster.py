"""Every call that the operator makes to Kubernetes, apart from kopf's watch. operator-rbac.yaml allows just these."""

from base64 import b64decode
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from kubernetes import client
from kubernetes.client.exceptions import ApiException
from kubernetes.config import ConfigException, load_incluster_config, load_kube_config

from inkloop.core.errors import BadInput, NotFound
from inkloop_operator.job import GROUP, KIND, PLURAL, VERSION, Job, Metadata, Status

SECRET_LABEL = f"{GROUP}/credentials"

LIMITED: dict[str, Any] = {"_request_timeout": 30}  # the client would wait for ever
MERGE: dict[str, Any] = {**LIMITED, "_content_type": "application/merge-patch+json"}
EDITS: dict[str, Any] = {**LIMITED, "_content_type": "application/json-patch+json"}


class Cluster:
    def __init__(self) -> None:
        try:
            load_incluster_config()  # type: ignore[no-untyped-call]
        except ConfigException:
            load_kube_config()  # type: ignore[no-untyped-call]
        self.core: Any = client.CoreV1Api()
        self.apps: Any = client.AppsV1Api()
        self.custom: Any = client.CustomObjectsApi()

    def knows_jobs(self) -> bool:
        try:
            resources = self.custom.get_api_resources(GROUP, VERSION, **LIMITED).resources
        except ApiException as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise
        return any(resource.name == PLURAL for resource in resources)

    def job(self, namespace: str, name: str, uid: str) -> Job | None:
        try:
            body = self.custom.get_namespaced_custom_object(GROUP, VERSION, namespace, PLURAL, name, **LIMITED)
        except ApiException as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return None
            raise
        return Job.model_validate(body) if body["metadata"]["uid"] == uid else None

    def set_status(self, job: Metadata, status: Status) -> None:
        edits = [
            {"op": "test", "path": "/metadata/uid", "value": job.uid},  # not a newer job of the same name
            {"op": "add", "path": "/status", "value": status.as_json()},
        ]
        self.custom.patch_namespaced_custom_object_status(
            GROUP, VERSION, job.namespace, PLURAL, job.name, edits, **EDITS
        )

    def set_finalizers(self, job: Metadata, finalizers: list[str]) -> None:
        patch = {"metadata": {"finalizers": finalizers, "resourceVersion": job.resource_version}}
        self.custom.patch_namespaced_custom_object(GROUP, VERSION, job.namespace, PLURAL, job.name, patch, **MERGE)

    def post_event(self, job: Metadata, reason: str, message: str, *, warning: bool) -> None:
        now = timestamp()
        about = {"apiVersion": f"{GROUP}/{VERSION}", "kind": KIND, "namespace": job.namespace, "name": job.name}
        event = {
            "metadata": {"generateName": f"{job.name[:50].rstrip('.-')}-"},
            "involvedObject": {**about, "uid": job.uid},
            "type": "Warning" if warning else "Normal",
            "reason": reason,
            "message": message,
            "source": {"component": "inkloop-operator"},
            "firstTimestamp": now,
            "lastTimestamp": now,
        }
        self.core.create_namespaced_event(job.namespace, event, **LIMITED)

    def secret(self, job: Metadata, name: str, *keys: str) -> list[str]:
        """Takes the job, so that no caller can name another namespace."""
        try:
            secret = self.core.read_namespaced_secret(name, job.namespace, **LIMITED)
        except ApiException as error:
            if error.status == HTTPStatus.NOT_FOUND:
                raise NotFound(f"There is no Secret {name} in the namespace {job.namespace}. Create it.") from None
            raise
        # A job sends the values to a host that its author chooses, who may have no right to read them.
        if (secret.metadata.labels or {}).get(SECRET_LABEL) != "true":
            raise BadInput(
                f"The Secret {name} is not labelled for inkloop. If every job in the namespace may use it, run: "
                f"kubectl --namespace {job.namespace} label secret {name} {SECRET_LABEL}=true"
            )
        data = secret.data or {}
        values = [b64decode(data.get(key, "")).decode(errors="replace").strip() for key in keys]
        for key, value in zip(keys, values, strict=True):
            # An HTTP library would quote a malformed value in its error.
            if not (value and value.isascii() and value.isprintable()):
                raise BadInput(f"The Secret {name} needs the key {key}, with one line of ASCII text. Correct it.")
        return values

    def replicas(self, namespace: str, deployment: str) -> int:
        return self.apps.read_namespaced_deployment_scale(deployment, namespace, **LIMITED).spec.replicas or 0

    def scale(self, namespace: str, deployment: str, replicas: int) -> None:
        self.apps.patch_namespaced_deployment_scale(deployment, namespace, {"spec": {"replicas": replicas}}, **MERGE)

    def note(self, namespace: str, config_map: str, key: str) -> str:
        data = self.core.read_namespaced_config_map(config_map, namespace, **LIMITED).data or {}
        return str(data.get(key, ""))

    def set_note(self, namespace: str, config_map: str, key: str, value: str) -> None:
        self.core.patch_namespaced_config_map(config_map, namespace, {"data": {key: value}}, **MERGE)


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def explain(error: Exception) -> str:
    """One line for the log. The client's own errors print every header."""
    return f"Kubernetes answered {error.status} {error.reason}." if isinstance(error, ApiException) else str(error)
