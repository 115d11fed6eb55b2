"""How many pages are kept read ahead of a verifier."""

PAGES_AHEAD = 5
ACTIVE_SECONDS = 300  # a verifier who has done nothing for this long has left
MAX_CONCURRENCY = 32
