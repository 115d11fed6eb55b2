"""Where each service listens, unless it is told otherwise."""

DEFAULT_PORTS = {"gateway": 8750, "ingest": 8751, "transcribe": 8752, "verify": 8753, "export": 8754}
