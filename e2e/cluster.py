"""One release of the chart, in a namespace of its own, driven with the programs that an engineer would use."""

import base64
import json
import re
import shlex
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.servers import program

CHART = Path(__file__).resolve().parents[1] / "charts" / "inkloop"
RELEASE = "inkloop"


def run(name, *arguments, stdin=None):
    result = subprocess.run([program(name), *map(str, arguments)], input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, f"{name} failed:\n{result.stdout}{result.stderr}"
    return result.stdout


def until(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"After {seconds} seconds, still waiting for {what}."
        time.sleep(1)
    return result


class Release:
    def __init__(self, namespace, values, helm_arguments):
        self.namespace, self.values, self.helm_arguments = namespace, values, helm_arguments

    def kubectl(self, *arguments, stdin=None):
        return run("kubectl", "--namespace", self.namespace, *arguments, stdin=stdin)

    def helm(self, verb, *arguments, stdin=None):
        return run("helm", verb, RELEASE, "--namespace", self.namespace, *arguments, stdin=stdin)

    def deploy(self, verb, *arguments):
        options = ["--values=-", "--wait", "--timeout=10m", *self.helm_arguments, *arguments]
        self.helm(verb, CHART, *options, stdin=json.dumps(self.values))

    def apply(self, api_version, kind, name, **fields):
        resource = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}
        self.kubectl("apply", "--filename=-", stdin=json.dumps(resource))

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "--output=json"))

    def secret(self, component):
        data = self.get("secret", f"{RELEASE}-{component}")["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def sign_in_link(self):
        """By the command that the chart's notes give."""
        notes = run("helm", "get", "notes", RELEASE, "--namespace", self.namespace)
        (command,) = [line for line in notes.splitlines() if "inkloop link --url" in line]
        return run(*shlex.split(command)).strip()

    def pods(self, component):
        return self.get("pods", f"--selector=app.kubernetes.io/component={component}")["items"]

    def await_transcribers(self, count):
        def settled():
            pool = self.get("deployment", f"{RELEASE}-transcribe")
            return (
                pool["spec"]["replicas"] == pool["status"].get("readyReplicas") == len(self.pods("transcribe")) == count
            )

        until(settled, f"{count} transcribers")

    @contextmanager
    def forwarded(self, target, port):
        """Yields the local address."""
        command = [program("kubectl"), "--namespace", self.namespace, "port-forward", target, f":{port}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield re.search(r"127\.0\.0\.1:\d+", process.stdout.readline()).group()
            finally:
                process.terminate()

    def gateway(self):
        return self.forwarded(f"service/{RELEASE}-gateway", 8750)

    def grpcurl(self, method, **request):
        header = f"authorization: Bearer {self.secret('tokens')['adminToken']}"
        with self.gateway() as address:
            options = ["-plaintext", "-emit-defaults", "-H", header, "-d", json.dumps(request)]
            return json.loads(run("grpcurl", *options, address, f"inkloop.v1.{method}"))
