# The dashboard's panels. OURS stands for the labels of this release.
- {title: Queue depth, unit: short, queries: {"{{queue}} {{state}}": 'max by (queue, state) (inkloop_tasks{OURS, state=~"due|running"})'}}
- {title: Due work without a worker, unit: s, queries: {"{{queue}}": "max by (queue) (inkloop_queue_stalled_seconds{OURS})"}}
- title: L and H
  unit: s
  queries:
    "L {{document}}": max by (document) (inkloop_read_seconds{OURS})
    "H {{document}}": max by (document) (inkloop_verify_seconds{OURS})
- title: C and demand
  unit: short
  queries:
    "C {{document}}": max by (document) (inkloop_concurrency{OURS})
    Demand: max(inkloop_demand_slots{OURS})
- title: Verifiers
  unit: short
  queries:
    Active: max(inkloop_verifiers{OURS})
    Waiting now: max(inkloop_verifiers_waiting{OURS})
    Waiting on average: max(rate(inkloop_verifier_wait_seconds_total{OURS}[5m]))
- {title: Spending, unit: currencyUSD, queries: {"{{workspace}}": "max by (workspace) (inkloop_spent_usd{OURS})"}}
- {title: Failures in 15 minutes, unit: short, queries: {"{{reason}}": "max by (reason) (increase(inkloop_failures_total{OURS}[15m]))"}}
- title: Storage
  unit: bytes
  queries:
    Records: max(inkloop_database_bytes{OURS})
    "Files of {{workspace}}": max by (workspace) (inkloop_blob_bytes{OURS})
