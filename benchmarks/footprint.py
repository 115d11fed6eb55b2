"""What a five-step workflow leaves in messages, task rows and step rows, on the real servers.

Usage: python -m benchmarks.footprint [PAGES...]

Finished tasks are deleted at once, so a trigger adds up their rows as if they had stayed.
"""

import socket
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from tests import cluster

PRESET = """
name: five
steps:
  first: {}
  second: {}
  compare: {uses: compare, input: [first, second]}
  check: {uses: check-confidence}
  clean: {uses: clean-up}
"""
KEEP_TASK_SIZES = """
CREATE TABLE dropped (kind text, bytes int);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO dropped VALUES (OLD.kind, pg_column_size(OLD.*)); RETURN OLD; END $$;
CREATE TRIGGER note AFTER DELETE ON tasks FOR EACH ROW EXECUTE FUNCTION note();
"""
SIZES = """
SELECT sum(bytes) FROM dropped WHERE kind = 'step';
SELECT sum(pg_column_size(s.*)) FROM step_results s;
"""


def listen(url: str, sizes: list[int]) -> None:
    """Adds each message's size, with its subject, as NATS's protocol gives it."""
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port or 0)) as connection:
        connection.sendall(b'CONNECT {"verbose":false}\r\nSUB inkloop.> 1\r\n')
        for line in connection.makefile("rb"):
            if line.startswith(b"MSG "):
                sizes.append(len(line) + int(line.split()[-1]))
            elif line.startswith(b"PING"):
                connection.sendall(b"PONG\r\n")


def measure(running: Any, messages: list[int], pages: int, lines: int) -> None:
    running.kill("transcribe")
    running.start("transcribe", INSTANT_LINES=str(lines))
    messages.clear()
    document = running.api.start(pages, preset="five")
    document.call("TranscribeRest")
    assert running.api.watch(document.id, lambda state: not state.busy).counts["transcribed"] == pages
    tasks, steps = (int(size) for (size,) in running.sql(SIZES))
    total = sum(messages) + tasks + steps
    sizes = " | ".join(f"{size / 1000:,.0f}" for size in (sum(messages), tasks, steps, total))
    print(f"| {pages:,} | {lines:,} | {max(messages)} | {sizes} | {total // pages:,} |", flush=True)
    document.call("DeleteDocument", forever=True)
    running.sql("TRUNCATE dropped")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, cluster.with_own_servers(Path(folder), slots=32, local_slots=32) as servers:
        seen: list[int] = []
        threading.Thread(target=listen, args=(servers.nats.url, seen), daemon=True).start()
        servers.sql(KEEP_TASK_SIZES)
        servers.api.call("ApplyPreset", yaml=PRESET)
        print("| Pages | Lines a page | Largest message, B | Messages, kB | Tasks | Steps | All | B a page |")
        for size, line_count in [(100, 1000), *((int(size), 1) for size in sys.argv[1:] or (100, 10_000))]:
            measure(servers, seen, size, line_count)
