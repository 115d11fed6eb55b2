import json
import math
import time

from hypothesis import given
from hypothesis import strategies as some

from inkloop_operator.scaling import Limits, decide
from tests.api import eventually
from tests.kubernetes.jobs import Operator

LIMITS = some.builds(Limits, some.integers(0, 3), some.integers(3, 12), some.integers(1, 4), some.integers(0, 100))
MEASUREMENTS = some.lists(some.tuples(some.integers(1, 60), some.none() | some.integers(0, 40)), max_size=40)


def needed(demand, limits):
    return min(max(math.ceil(demand / limits.slots), limits.minimum), limits.maximum)


@given(LIMITS, MEASUREMENTS)
def test_replicas_cover_every_demand_of_the_last_cool_down(limits, measurements):
    replicas, low_demand, now, history = limits.minimum, None, 0, []
    for seconds, demand in measurements:
        now += seconds
        history.append((now, demand))
        before, (replicas, low_demand) = replicas, decide(replicas, demand, low_demand, now, limits)
        recent = [earlier for then, earlier in history if then == now or then > now - limits.cool_down_seconds]
        assert limits.minimum <= replicas <= limits.maximum
        assert all(replicas >= needed(earlier, limits) for earlier in recent if earlier is not None)
        assert replicas >= before or None not in recent
        assert replicas <= before or replicas == needed(demand, limits)


@given(LIMITS, MEASUREMENTS, some.integers(0, 20), some.integers(0, 40))
def test_a_steady_demand_is_met_exactly_within_two_cool_downs(limits, measurements, replicas, steady):
    low_demand, now = None, 0
    for seconds, demand in [*measurements, *[(1, steady)] * (2 * limits.cool_down_seconds + 2)]:
        now += seconds
        replicas, low_demand = decide(replicas, demand, low_demand, now, limits)
    assert (replicas, low_demand) == (needed(steady, limits), None)


def scale_of(namespace):
    return f"/apis/apps/v1/namespaces/{namespace}/deployments/inkloop-transcribe/scale"


def test_the_transcribers_follow_the_demand_of_jobs_and_other_documents(plane, api, new_job, pdf):
    def becomes(replicas):
        return eventually(lambda: plane.get(scale_of("inkloop"))["spec"].get("replicas") == replicas)

    job = new_job(source=pdf(2), concurrency={"readSeconds": 30, "verifySeconds": 9})
    job.reaches("Verifying")
    assert becomes(4)
    job.edit(concurrency={"readSeconds": 40})
    assert becomes(5)
    from_the_web = api.add(2)
    from_the_web.call("OpenPage", 1)
    assert becomes(6)  # the maximum, and not 5 + 4
    job.edit(suspend=True)
    assert becomes(4)
    from_the_web.call("DeleteDocument")
    assert becomes(1)


def test_the_cool_down_outlives_a_restart_and_no_failed_measurement_scales_down(plane, deployment):
    def replicas():
        return plane.get(scale_of("second"))["spec"].get("replicas", 0)

    def low_demand():
        return json.loads(plane.get(note).get("data", {}).get("lull", "null"))

    plane.create_namespace("second")
    note = "/api/v1/namespaces/second/configmaps/inkloop-transcribe-scaling"
    operator = Operator(plane, deployment, "second", {"second": "second"})
    operator.environment |= {"INKLOOP_OPERATOR_MIN_REPLICAS": "0", "INKLOOP_OPERATOR_COOL_DOWN_SECONDS": "3600"}
    plane.patch(scale_of("second"), {"spec": {"replicas": 3}}).raise_for_status()
    an_hour_old = {"data": {"lull": json.dumps({"since": time.time() - 3600, "peak": 2})}}
    try:
        plane.patch(note, an_hour_old).raise_for_status()
        operator.start(INKLOOP_TOKEN="not the operator's token")
        eventually(lambda: low_demand() is None)
        assert replicas() == 3
        operator.kill()

        plane.patch(note, an_hour_old).raise_for_status()
        operator.start()
        eventually(lambda: replicas() == 2 and low_demand())
        assert low_demand()["peak"] == 0  # the next cool-down has begun
        eventually(lambda: "Watching" in operator.log.read_text())
        time.sleep(1)
        assert replicas() == 2
        operator.process.terminate()
        assert operator.process.wait(60) == 0
    finally:
        operator.kill()
