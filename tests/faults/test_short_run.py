from collections import Counter

from tests.cluster import SERVICES
from tests.faults import checks
from tests.faults.run import Plan, Run

# Other tests share PostgreSQL and S3, so only `make faults` restarts those or fills their disks.
FAULTS = {f"kill {name}": 1 for name in SERVICES} | {
    "stop a worker past its lease": 1,
    "restart NATS": 1,
    "NATS comes back empty": 1,
    "deliver a message again": 2,
    "lose a COMMIT's answer": 5,
    "time out after a confirmation": 1,
}


def test_the_invariants_hold_through_faults(postgres, nats, seaweedfs, tmp_path):
    plan = Plan(seed=1, faults=FAULTS, pages=40, sizes=(12, 20), faults_at_once=4)
    with Run(plan, tmp_path, postgres, nats, seaweedfs) as run:
        history, records = run.go()
    assert Counter(kind for kind, *_ in history.faults) == FAULTS
    assert checks.violations(history, records) == []
