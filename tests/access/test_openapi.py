"""Schemathesis makes requests from the OpenAPI spec, and holds the replies against it.

EXAMPLES=200 makes a long run.
"""

import os
import subprocess
import sys

import tomli_w

from inkloop.config import Config
from inkloop.launch.background import in_background
from tests import deployments
from tests.api import Api

EXAMPLES = os.environ.get("EXAMPLES")

# With these the server would call other hosts.
HOOKS = """
import schemathesis

def stays_here(value):
    if isinstance(value, dict):
        outward = any(value.get(name) for name in ("url", "destination_url", "check"))
        return not outward and stays_here(list(value.values()))
    return not isinstance(value, list) or all(map(stays_here, value))

@schemathesis.hook
def before_call(context, case, kwargs):
    if not stays_here(case.query):
        case.query["check"] = "false"
    if not stays_here(case.body):
        case.body = {"unknown": 1}
"""


def test_every_reply_follows_the_spec(tmp_path):
    with in_background(deployments.one_process(tmp_path / "data", Config(**deployments.settings()))) as deployment:
        api = Api(deployment.server)
        document = api.add(2)
        document.confirm(2, "a verified page")
        real = {
            "document_id": document.id,
            "page": "1",
            "name": "diary",
            "export_id": document.call("CreateExport", format="txt").id,
            "benchmark_id": api.call("CreateBenchmark", title="Test").id,
        }
        settings = {
            "hooks": "hooks.py",
            "headers": {"Authorization": f"Bearer {api.server.token}"},
            "parameters": {f"path.{name}": value for name, value in real.items()}
            | {"header.inkloop-workspace": "default"},
            "operations": [
                {"include-method": "DELETE", "parameters": {"path.document_id": "none", "path.benchmark_id": "none"}}
            ],
        }
        (tmp_path / "schemathesis.toml").write_text(tomli_w.dumps(settings))
        (tmp_path / "hooks.py").write_text(HOOKS)
        options = [
            "--seed=1",
            f"--max-examples={EXAMPLES or 3}",
            f"--phases={'coverage,fuzzing' if EXAMPLES else 'fuzzing'}",
            "--no-shrink",
            "--continue-on-failure",
            "--checks=all",
            # A request of the right shape can still be wrong, such as one with an empty title.
            "--exclude-checks=positive_data_acceptance",
        ]
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.server.url}/api/v1/openapi.json", *options]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"no_proxy": "*"})
    assert run.returncode == 0, run.stdout + run.stderr
