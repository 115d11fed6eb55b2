"""What the chart renders. `make e2e` runs it."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from inkloop import config
from inkloop.core.ports import DEFAULT_PORTS
from inkloop.core.presets import preset_file
from inkloop.rpc.methods import SERVED_BY
from inkloop_operator.cluster import SECRET_LABEL
from tests.servers import program

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "charts" / "inkloop"
EXISTING = {name: {"existingSecret": f"our-{name}"} for name in ("tokens", "postgresql", "nats", "s3")}
EXTERNAL = EXISTING | {
    "postgresql": {"bundled": False, "existingSecret": "our-postgresql"},
    "nats": {"bundled": False, "existingSecret": "our-nats"},
    "s3": {"bundled": False, "existingSecret": "our-s3", "url": "https://s3.test", "publicUrl": "https://files.test"},
}


def helm(*arguments, values):
    command = [program("helm"), *arguments, CHART, "--namespace=archive", "--values=-"]
    if arguments[0] != "install":  # which has no such option
        command.append("--kube-version=1.34.0")
    return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True)


def render(**values):
    """The resources, by kind and then by name without the release's."""
    result = helm("template", "ink", values=values)
    assert result.returncode == 0, result.stderr
    found = {}
    for resource in filter(None, yaml.safe_load_all(result.stdout)):
        found.setdefault(resource["kind"], {})[resource["metadata"]["name"].removeprefix("ink-")] = resource
    return found


def pod(chart, name):
    return chart["Deployment"][name]["spec"]["template"]


def container(chart, name):
    return pod(chart, name)["spec"]["containers"][0]


def secrets_of(chart, name):
    references = [
        each["valueFrom"]["secretKeyRef"] for each in container(chart, name).get("env", []) if "valueFrom" in each
    ]
    return {f"{each['name']}/{each['key']}" for each in references}


def toml(chart):
    return chart["ConfigMap"]["config"]["data"]["inkloop.toml"]


def loaded(chart, folder):
    (folder / "inkloop.toml").write_text(toml(chart))
    return config.load(folder / "inkloop.toml")


@pytest.fixture(scope="module")
def plain():
    return render()


@pytest.mark.parametrize("values", [{}, EXTERNAL | {"ingress": {"host": "ink.test"}}])
def test_it_lints(values):
    result = helm("lint", "--strict", values=values)
    assert result.returncode == 0, result.stdout


def test_the_versions_agree(plain):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
    assert container(plain, "gateway")["image"] == f"inkloop:{version}"
    assert f"IMAGE ?= inkloop:{version}\n" in (ROOT / "Makefile").read_text()


def test_the_server_accepts_the_configuration(plain, tmp_path):
    settings = loaded(plain, tmp_path)
    assert (settings.s3.url, settings.s3.relay) == ("http://ink-s3:8333", True)
    for name in set(SERVED_BY.values()):
        assert getattr(settings.addresses, name) == f"ink-{name}:{DEFAULT_PORTS[name]}"
        assert plain["Service"][name]["spec"]["clusterIP"] == "None"


def test_the_definition_is_the_one_in_crds_and_is_kept(plain):
    (definition,) = plain["CustomResourceDefinition"].values()
    assert definition["spec"] == yaml.safe_load((ROOT / "crds" / "transcriptionjobs.yaml").read_text())["spec"]
    assert definition["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
    assert "CustomResourceDefinition" not in render(installCRD=False)


def test_transcribers_are_the_operators_to_scale_and_have_time_to_finish(plain):
    assert "replicas" not in plain["Deployment"]["transcribe"]["spec"]
    assert {"name": "INKLOOP_STOP_SECONDS", "value": "330"} in container(plain, "transcribe")["env"]
    assert pod(plain, "transcribe")["spec"]["terminationGracePeriodSeconds"] > 330
    assert pod(plain, "transcribe")["spec"]["shareProcessNamespace"]


def test_each_pod_has_only_its_own_secrets(plain):
    assert secrets_of(plain, "gateway") == set()
    assert secrets_of(plain, "operator") == {"ink-tokens/operatorToken"}
    assert {each for each in secrets_of(plain, "transcribe") if "tokens" in each} == {"ink-tokens/serviceToken"}
    assert [name for name in plain["Deployment"] if pod(plain, name)["spec"]["automountServiceAccountToken"]] == [
        "operator"
    ]


def test_no_job_can_use_the_charts_secrets(plain):
    keys = {key for secret in plain["Secret"].values() for key in secret["data"]}
    assert keys
    assert keys.isdisjoint({"accessKeyId", "secretAccessKey", "authorization"})
    assert not [name for name, secret in plain["Secret"].items() if SECRET_LABEL in secret["metadata"]["labels"]]


def test_the_notes_get_a_sign_in_link_from_a_pod_and_put_no_token_in_one(plain):
    notes = helm("install", "ink", "--dry-run=client", values={}).stdout.partition("NOTES:")[2]
    command = f"INKLOOP_SERVER=127.0.0.1:{DEFAULT_PORTS['ingest']} INKLOOP_TOKEN=$INKLOOP_ADMIN_TOKEN inkloop link"
    assert f"exec deploy/ink-ingest -- sh -c '{command}" in notes
    assert "INKLOOP_ADMIN_TOKEN" in [variable["name"] for variable in container(plain, "ingest")["env"]]
    assert "token=" not in notes


def test_with_existing_secrets_two_renders_are_identical():
    chart = render(**EXISTING)
    assert chart == render(**EXISTING)
    assert "Secret" not in chart
    assert all(each.startswith("our-") for name in chart["Deployment"] for each in secrets_of(chart, name))


def test_external_servers_replace_the_bundled_ones(tmp_path):
    chart = render(**EXTERNAL)
    assert not any({"postgresql", "nats", "s3"} & set(resources) for resources in chart.values())
    assert {"our-postgresql/url", "our-nats/url", "our-s3/secretKey"} <= secrets_of(chart, "verify")
    s3 = loaded(chart, tmp_path).s3
    assert (s3.url, s3.public_url, s3.relay) == ("https://s3.test", "https://files.test", False)


def test_engines_keep_their_types_and_restart_the_pods(plain):
    engines = {"lab": {"model": 'a "b" <é>', "tokens": 2_000_000, "usd": {"input": 0.25, "output": 15}, "on": [True]}}
    chart = render(engines=engines, engineSecrets=["keys"])
    assert json.dumps(tomllib.loads(toml(chart))["engines"], sort_keys=True) == json.dumps(engines, sort_keys=True)
    assert [name for name in chart["Deployment"] if "envFrom" in container(chart, name)] == ["ingest", "transcribe"]
    assert pod(chart, "transcribe")["metadata"] != pod(plain, "transcribe")["metadata"]


def test_presets_are_named_by_their_keys_and_restart_only_ingest(plain):
    chart = render(presets={"faint": {"settings": {"blank_threshold": 0}}})
    preset = preset_file.parse(chart["ConfigMap"]["presets"]["data"]["faint.yaml"])
    assert (preset.name, preset.settings.blank_threshold) == ("faint", 0)
    assert [name for name in chart["Deployment"] if pod(chart, name) != pod(plain, name)] == ["ingest"]


def test_the_ingress_routes_every_service_and_gives_jobs_their_link():
    chart = render(ingress={"host": "ink.test"})
    assert [each["spec"]["tls"] for each in chart["Ingress"].values()] == 2 * [
        [{"hosts": ["ink.test"], "secretName": "ink-tls"}]
    ]
    paths = {path["path"] for path in chart["Ingress"]["gateway-grpc"]["spec"]["rules"][0]["http"]["paths"]}
    assert paths >= {f"/{service.full_name}" for service in SERVED_BY}
    assert {"name": "INKLOOP_OPERATOR_PUBLIC_URL", "value": "https://ink.test"} in container(chart, "operator")["env"]


def test_every_workload_has_a_policy_and_only_the_gateway_admits_outsiders(plain):
    policies = {name: policy["spec"].get("ingress", []) for name, policy in plain["NetworkPolicy"].items()}
    assert set(policies) == set(plain["Deployment"]) | set(plain["StatefulSet"])
    assert [name for name, rules in policies.items() if any("from" not in rule for rule in rules)] == ["gateway"]

    peers = [{"ipBlock": {"cidr": "192.0.2.0/24"}}]
    rules = render(networkPolicy={"gatewayFrom": peers})["NetworkPolicy"]["gateway"]["spec"]["ingress"]
    assert rules[-1]["from"] == peers


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"transcribe": {"replicas": 3}}, "replicas"),
        ({"transcribe": {"minReplicas": 11}}, "minReplicas"),
        ({"postgresql": {"bundled": False}}, "existingSecret"),
        ({"s3": {"bundled": False, "existingSecret": "keys"}}, "url"),
        ({"s3": {"publicUrl": "https://files.test"}}, "publicUrl"),
        ({"ingress": {"host": "https://ink.test"}}, "host"),
    ],
)
def test_bad_values_are_refused_by_name(values, named):
    result = helm("template", "ink", values=values)
    assert result.returncode != 0
    assert named in result.stderr
