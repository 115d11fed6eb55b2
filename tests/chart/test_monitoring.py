import json

from tests.chart.test_chart import render


def test_prometheus_finds_the_gateway_with_a_token_of_its_own_and_gets_the_alerts():
    chart = render(monitoring={"prometheusOperator": True, "labels": {"release": "theirs"}})
    monitor, service = chart["ServiceMonitor"]["gateway"], chart["Service"]["gateway"]
    (endpoint,) = monitor["spec"]["endpoints"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert (endpoint["port"], monitor["metadata"]["labels"]["release"]) == (
        service["spec"]["ports"][0]["name"],
        "theirs",
    )
    assert endpoint["authorization"]["credentials"]["key"] in chart["Secret"]["tokens"]["data"]
    rules = chart["PrometheusRule"]["alerts"]["spec"]["groups"][0]["rules"]
    assert {"InkloopQueueStalled", "InkloopStorageFilling", "InkloopFailuresRising"} <= {it["alert"] for it in rules}
    assert all('namespace="archive"' in it["expr"] for it in rules)


def test_the_dashboard_needs_no_other_chart():
    chart = render()
    (dashboard,) = chart["ConfigMap"]["dashboard"]["data"].values()
    queries = [target["expr"] for panel in json.loads(dashboard)["panels"] for target in panel["targets"]]
    assert len(queries) > 8
    assert all('job="ink-gateway"' in query for query in queries)
    assert "ServiceMonitor" not in chart
