from collections import Counter
from functools import partial

import pytest

from tests.cluster import SERVICES
from tests.faults import checks
from tests.faults.run import Plan, Run
from tests.faults.sizes import Laptop, Services

# Other tests share PostgreSQL and S3, so only `make faults` restarts those or fills their disks.
FAULTS = {f"kill {name}": 1 for name in SERVICES} | {
    "stop a worker past its lease": 1,
    "restart NATS": 1,
    "NATS comes back empty": 1,
    "deliver a message again": 2,
    "lose a COMMIT's answer": 5,
    "time out after a confirmation": 1,
}
ON_A_LAPTOP = {
    "take the data folder away": 1,
    "damage a document's features": 1,
    "damage a hand": 1,
    "damage a thumbnail": 1,
}


def check(faults, make_size):
    with Run(Plan(seed=1, faults=faults, pages=40, sizes=(12, 20), faults_at_once=4), make_size) as run:
        history, records = run.go()
    assert Counter(kind for kind, *_ in history.faults) == faults
    assert checks.violations(history, records) == []


@pytest.mark.slow
def test_the_invariants_hold_through_faults(postgres, nats, seaweedfs, tmp_path):
    check(FAULTS, partial(Services, tmp_path, postgres, nats, seaweedfs))


def test_they_hold_on_a_laptop(tmp_path):
    check(ON_A_LAPTOP, partial(Laptop, tmp_path, tmp_path))
