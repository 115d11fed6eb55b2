"""The full fault run, on servers of its own. Usage: make faults [ARGS="--seed N --scale SHARE"]"""

import argparse
import json
import math
import shutil
import sys
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp

from tests import servers
from tests.cluster import SERVICES
from tests.faults import checks, disks
from tests.faults.owner import AMPLE_BUDGET
from tests.faults.run import Plan, Run

PAGES = 2000
FAULTS = {f"kill {name}": 5 for name in SERVICES} | {
    "kill transcribe": 10,
    "stop a worker past its lease": 14,
    "restart PostgreSQL": 6,
    "restart S3": 2,
    "restart NATS": 10,
    "NATS comes back empty": 10,
    "deliver a message again": 35,
    "lose a COMMIT's answer": 70,
    "time out after a confirmation": 25,
    "fill PostgreSQL's disk": 3,
    "fill S3's disk": 1,
}


def run_in(folder, plan):
    with ExitStack() as stack:
        homes = {name: stack.enter_context(disks.small(folder / f"{name}-disk")) for name in ("postgres", "seaweedfs")}
        postgres = stack.enter_context(servers.postgres(folder / "postgres", homes["postgres"]))
        seaweedfs = stack.enter_context(servers.seaweedfs(folder / "seaweedfs", homes["seaweedfs"]))
        nats = stack.enter_context(servers.nats(folder / "nats"))
        run = stack.enter_context(Run(plan, folder, postgres, nats, seaweedfs, homes))
        stack.callback(lambda: (folder / "history.json").write_text(json.dumps(asdict(run.history))))
        history, records = run.go()
    (folder / "records.json").write_text(json.dumps(records))
    return history, records


def summary(history, records):
    outcomes = Counter((it.name, it.attempts[-1]) for it in history.operations if it.name in checks.DECISIONS)
    return {
        "faults": len(history.faults),
        **{f"  {kind}": count for kind, count in sorted(Counter(kind for kind, *_ in history.faults).items())},
        "pages": len(records["pages"]),
        "  failed since their worker died three times": sum(checks.DIED in it["failure"] for it in records["pages"]),
        "calls": len(history.operations),
        "  that had to be repeated": sum(len(it.attempts) > 1 for it in history.operations),
        **{f"  {name}: {outcome}": count for (name, outcome), count in sorted(outcomes.items())},
        "budget stops": sum(
            it.name == "SetBudget" and it.fields["budget_usd"] != AMPLE_BUDGET for it in history.operations
        ),
        "exports": len(history.exports),
        "paid calls served": sum(map(len, history.served.values())) + history.ocr_pages,
        "charges left at their worst case": sum(it["estimated"] for it in records["charges"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of faults and pages")
    given, started, folder = parser.parse_args(), time.monotonic(), Path(mkdtemp(prefix="inkloop-faults-"))
    faults = {kind: math.ceil(count * given.scale) for kind, count in FAULTS.items()}
    folder.chmod(0o711)  # PostgreSQL may run as another user
    print(f"Seed {given.seed}. The logs and the history are in {folder}, and stay there if the run fails.", flush=True)
    history, records = run_in(folder, Plan(given.seed, faults, int(PAGES * given.scale), (40, 120), faults_at_once=3))
    for name, count in (summary(history, records) | {"seconds": round(time.monotonic() - started)}).items():
        print(f"{count:7,} {name}")
    if found := checks.violations(history, records):
        sys.exit("\n".join([*found[:50], f"{len(found)} violations."]))
    print("Every invariant held.")
    shutil.rmtree(folder)


main()
