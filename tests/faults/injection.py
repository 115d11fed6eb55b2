"""The faults. Each says whether it really happened, and one that did not is tried again."""

import asyncio
import shutil
import signal
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial

import nats

from tests.cluster import SERVICES
from tests.faults import disks
from tests.faults.verifier import REFUSALS

TRANSCRIBERS = ("transcribe", "transcribe-2")
WITH_DATABASE = ("verify", "ingest", "export", *TRANSCRIBERS)


class Injection:
    def __init__(self, run):
        self.run, self.cluster = run, run.cluster
        self.turns = defaultdict(threading.Lock)  # faults overlap, but not on one process
        self.kinds = {f"kill {name}": partial(self.kill, name) for name in SERVICES} | {
            "stop a worker past its lease": self.stop_worker,
            "restart PostgreSQL": partial(self.restart, "postgres"),
            "restart S3": partial(self.restart, "seaweedfs"),
            "restart NATS": partial(self.restart, "nats"),
            "NATS comes back empty": partial(self.restart, "nats", empty=True),
            "deliver a message again": self.deliver_again,
            "lose a COMMIT's answer": self.lose_commit,
            "time out after a confirmation": self.lose_reply,
            "fill PostgreSQL's disk": partial(self.fill, "postgres"),
            "fill S3's disk": partial(self.fill, "seaweedfs"),
        }

    def kill(self, service, random):
        name = random.choice(TRANSCRIBERS) if service == "transcribe" else service
        with self.turns[name]:
            assert self.cluster.processes[name].poll() is None, f"{name} ended by itself"
            self.cluster.kill(name)
            self.run.start(name)
        return True

    def stop_worker(self, random):
        name = random.choice([*TRANSCRIBERS, *TRANSCRIBERS, "ingest"])
        held = f"""SELECT due_at FROM tasks JOIN journal ON "row" ->> 'claim' = claim WHERE who = '{name}'"""
        with self.turns[name], suppress(AssertionError):  # the database is away
            if not self.cluster.sql(f"{held} AND due_at > {time.time()}"):
                return False
            self.cluster.processes[name].send_signal(signal.SIGSTOP)
            try:
                if leases := [float(due_at) for (due_at,) in self.cluster.sql(held) if float(due_at) > time.time()]:
                    time.sleep(max(max(leases) - time.time(), 0) + random.uniform(1.5, 3))
                return bool(leases)
            finally:
                self.cluster.processes[name].send_signal(signal.SIGCONT)

    def restart(self, name, random, empty=False):
        process = getattr(self.cluster, name).process
        with self.turns[name]:
            process.stop()
            if empty:
                shutil.rmtree(process.log.parent / "jetstream")
            time.sleep(random.uniform(0, 2))
            process.start()
        return True

    def fill(self, name, random):
        """It counts once the server has had a write refused."""
        process = getattr(self.cluster, name).process
        with self.turns[name]:
            logged, deadline = process.log.stat().st_size, time.monotonic() + 10
            with disks.full(self.run.disks[name]):
                while not (felt := b"space left" in process.log.read_bytes()[logged:]) and time.monotonic() < deadline:
                    time.sleep(0.2)
                time.sleep(random.uniform(2, 6))
            if process.running.poll() is not None or not process.ready():  # as a liveness probe would
                process.stop()
                process.start()
        return felt

    def deliver_again(self, random):
        async def overhear_and_repeat():
            client = await nats.connect(self.cluster.nats.url, allow_reconnect=False)
            try:
                message = await (await client.subscribe("inkloop.wake.*")).next_msg(timeout=3)
                for _ in range(random.randint(1, 20)):
                    await client.jetstream().publish(message.subject, message.data, headers=message.headers)
            finally:
                await client.close()

        with self.turns["nats"], suppress(TimeoutError, nats.errors.Error):
            asyncio.run(overhear_and_repeat())
            return True

    def lose_commit(self, random):
        name, lost = random.choice(WITH_DATABASE), threading.Event()
        with self.turns[f"commits of {name}"]:
            self.run.to_postgres.doomed[name] = lost
            lost.wait(2)
            return self.run.to_postgres.doomed.pop(name, None) is None

    def lose_reply(self, random):
        """It counts if the confirmation is in the database before its caller tries again."""
        person, proxy, stored = self.run.unlucky, self.run.to_gateway, False
        with self.turns["unlucky"], suppress(*REFUSALS):
            if page := person.open(self.run.owner.shelf):
                operation = person.begin("ConfirmPage", **person.correction(page))
                proxy.open.clear()
                try:
                    person.attempt(operation, seconds=1.5)
                finally:
                    proxy.open.set()
                with suppress(AssertionError):  # the database is away
                    stored = self.cluster.sql(
                        f"SELECT 1 FROM revisions WHERE request_id = '{operation.fields['request_id']}'"
                    )
                person.finish(operation)
                return bool(stored) and operation.attempts[0] == "TimedOut"
