"""The full fault run, on servers of its own. Usage: make faults [ARGS="--seed N --scale SHARE --size up|cluster"]"""

import argparse
import json
import math
import shutil
import sys
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from tests import servers
from tests.cluster import SERVICES
from tests.faults import checks, disks
from tests.faults.owner import AMPLE_BUDGET
from tests.faults.run import Plan, Run
from tests.faults.sizes import Laptop, Services

PAGES = {"up": 500, "cluster": 600}
IN_BOTH = {
    "damage a document's features": 3,
    "damage a hand": 3,
    "damage a thumbnail": 3,
    "an engine fails for one page": 2,
    "time out after a confirmation": 8,
}
FAULTS = {
    "up": IN_BOTH
    | {
        "kill the server": 6,
        "suspend the server during a split": 2,
        "take the data folder away": 8,
        "fill the data folder's disk": 2,
    },
    "cluster": IN_BOTH
    | {f"kill {name}": 2 for name in SERVICES}
    | {
        "kill transcribe": 5,
        "suspend the server during a split": 1,
        "stop a worker past its lease": 6,
        "restart PostgreSQL": 3,
        "restart S3": 1,
        "restart NATS": 4,
        "NATS comes back empty": 4,
        "deliver a message again": 15,
        "lose a COMMIT's answer": 35,
        "fill PostgreSQL's disk": 2,
        "fill S3's disk": 1,
    },
}


def laptop(stack, folder):
    return partial(Laptop, folder, stack.enter_context(disks.small(folder / "disk")))


def cluster(stack, folder):
    homes = {name: stack.enter_context(disks.small(folder / f"{name}-disk")) for name in ("postgres", "seaweedfs")}
    postgres = stack.enter_context(servers.postgres(folder / "postgres", homes["postgres"]))
    seaweedfs = stack.enter_context(servers.seaweedfs(folder / "seaweedfs", homes["seaweedfs"]))
    return partial(Services, folder, postgres, stack.enter_context(servers.nats(folder / "nats")), seaweedfs, homes)


def run_in(folder, size, plan):
    with ExitStack() as stack:
        run = stack.enter_context(Run(plan, (laptop if size == "up" else cluster)(stack, folder)))
        stack.callback(lambda: (folder / "history.json").write_text(json.dumps(asdict(run.history))))
        history, records = run.go()
    (folder / "records.json").write_text(json.dumps(records))
    return history, records


def summary(history, records):
    calls, failures = history.operations, [page["failure"] for page in records["pages"]]
    outcomes = Counter((call.name, call.attempts[-1]) for call in calls if call.name in checks.DECISIONS)
    return {
        "faults": len(history.faults),
        **{f"  {kind}": count for kind, count in sorted(Counter(kind for kind, *_ in history.faults).items())},
        "pages": len(records["pages"]),
        "  failed since their worker died three times": sum(checks.DIED in failure for failure in failures),
        "  failed by their engine": sum(checks.ENGINE_ERROR in failure for failure in failures),
        "calls": len(calls),
        "  that had to be repeated": sum(len(call.attempts) > 1 for call in calls),
        **{f"  {name}: {outcome}": count for (name, outcome), count in sorted(outcomes.items())},
        "budget stops": sum(call.name == "SetBudget" and call.fields["budget_usd"] != AMPLE_BUDGET for call in calls),
        "exports": len(history.exports),
        "paid calls served": sum(map(len, history.served.values())) + history.ocr_pages,
        "charges left at their worst case": sum(charge["estimated"] for charge in records["charges"]),
    }


def holds(size, seed, scale):
    started, folder = time.monotonic(), Path(mkdtemp(prefix=f"inkloop-faults-{size}-"))
    faults = {kind: math.ceil(count * scale) for kind, count in FAULTS[size].items()}
    folder.chmod(0o711)  # PostgreSQL may run as another user
    print(f"Seed {seed}, {size}. The logs and the history are in {folder}, and stay there if it fails.", flush=True)
    history, records = run_in(folder, size, Plan(seed, faults, int(PAGES[size] * scale), (40, 120), faults_at_once=3))
    for name, count in (summary(history, records) | {"seconds": round(time.monotonic() - started)}).items():
        print(f"{count:7,} {name}")
    if found := checks.violations(history, records):
        print(*found[:50], f"{len(found)} violations.", sep="\n", flush=True)
        return False
    print("Every invariant held.", flush=True)
    shutil.rmtree(folder)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of faults and pages")
    parser.add_argument("--size", choices=list(FAULTS), help="default: one after the other")
    given = parser.parse_args()
    results = [holds(size, given.seed, given.scale) for size in ([given.size] if given.size else FAULTS)]
    sys.exit(not all(results))


main()
