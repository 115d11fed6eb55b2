"""A real kube-apiserver and etcd on loopback, with RBAC on. Nothing runs pods or controllers."""

import json
import secrets
import ssl
import subprocess
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import httpx2
import yaml
from Crypto.PublicKey import ECC

from tests.servers import HOST, _running, free_port, program

ROOT = Path(__file__).resolve().parents[2]


class ControlPlane:
    def __init__(self, folder, url, token):
        self.folder, self.url, self.token = folder, url, token
        self.certificate, self.key = folder / "apiserver.crt", folder / "apiserver.key"
        self.admin = self.kubeconfig("admin", token)

    def kubeconfig(self, name, token):
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "contexts": [{"name": name, "context": {"cluster": "test", "user": name}}],
            "clusters": [
                {"name": "test", "cluster": {"server": self.url, "certificate-authority": str(self.certificate)}}
            ],
            "users": [{"name": name, "user": {"token": token}}],
        }
        (self.folder / f"{name}.yaml").write_text(yaml.safe_dump(config))
        return self.folder / f"{name}.yaml"

    @cached_property
    def http(self):
        """One for all requests: tests poll, and a TLS handshake costs both sides more than the request does."""
        trust = ssl.create_default_context(cafile=self.certificate)
        return httpx2.Client(base_url=self.url, verify=trust, trust_env=False, timeout=60)

    def request(self, method, path, token=None, **options):
        headers = {"Authorization": f"Bearer {token or self.token}", **options.pop("headers", {})}
        return self.http.request(method, path, headers=headers, **options)

    def get(self, path, **query):
        return self.request("GET", path, params=query).raise_for_status().json()

    def patch(self, path, patch):
        return self.request("PATCH", path, json=patch, headers={"Content-Type": "application/merge-patch+json"})

    def kubectl(self, *words, given=None):
        command = [program("kubectl"), "--kubeconfig", self.admin, "--cache-dir", self.folder / "cache", *words]
        result = subprocess.run(command, input=given, capture_output=True, text=True, timeout=90)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def create_namespace(self, name):
        self.request("POST", "/api/v1/namespaces", json={"metadata": {"name": name}}).raise_for_status()

    def install(self, namespace, workspaces):
        """Applies the chart's own rights and transcribers, and gives a token of the operator's ServiceAccount."""
        values = ["--set-json", f"operator.workspaces={json.dumps(workspaces)}"]
        command = [program("helm"), "template", "inkloop", ROOT / "charts/inkloop", "--namespace", namespace, *values]
        wanted = [
            part
            for part in yaml.safe_load_all(subprocess.check_output(command))
            if part and part["metadata"]["name"].startswith(("inkloop-operator", "inkloop-transcribe"))
        ]
        for part in wanted:
            part["metadata"].setdefault("namespace", namespace)
        self.kubectl("create", "--validate=false", "--filename=-", given=yaml.safe_dump_all(wanted))
        return self.kubectl("create", "token", "inkloop-operator", "--namespace", namespace).strip()


@contextmanager
def control_plane(folder):
    port, etcd, peer = free_port(), f"http://{HOST}:{free_port()}", f"http://{HOST}:{free_port()}"
    plane = ControlPlane(folder, f"https://{HOST}:{port}", secrets.token_hex())
    (folder / "tokens.csv").write_text(f"{plane.token},admin,admin,system:masters\n")
    (folder / "accounts.key").write_text(ECC.generate(curve="P-256").export_key(format="PEM", use_pkcs8=False))
    etcd_options = {
        "data-dir": folder / "etcd",
        "listen-client-urls": etcd,
        "advertise-client-urls": etcd,
        "listen-peer-urls": peer,
        "unsafe-no-fsync": "true",
    }
    server_options = {
        "etcd-servers": etcd,
        "bind-address": HOST,
        "advertise-address": HOST,
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "cert-dir": folder,
        "authorization-mode": "RBAC",
        "token-auth-file": folder / "tokens.csv",
        "service-account-issuer": plane.url,
        "service-account-key-file": folder / "accounts.key",
        "service-account-signing-key-file": folder / "accounts.key",
        "service-cluster-ip-range": "10.96.0.0/24",
    }

    def command(name, options):
        return [program(name), *(f"--{option}={value}" for option, value in options.items())]

    def ready():
        with suppress(OSError, httpx2.HTTPError):  # its certificate is written as it starts
            return plane.key.exists() and plane.request("GET", "/readyz").is_success

    with (
        _running(command("etcd", etcd_options), folder, lambda: True),  # the API server waits for it
        _running(command("kube-apiserver", server_options), folder, ready),
    ):
        plane.kubectl("create", "--filename", ROOT / "crds/transcriptionjobs.yaml")
        plane.kubectl("wait", "--for=condition=Established", "crd/transcriptionjobs.inkloop.dev")
        with closing(plane.http):
            yield plane
