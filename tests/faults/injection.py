"""The faults. Each says whether it really happened, and one that did not is tried again."""

import asyncio
import re
import shutil
import signal
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from functools import partial

import httpx2
import nats
import psutil

from inkloop.core.errors import Unavailable
from inkloop.engines.local import integrity
from inkloop.store.blobs import MissingBlob
from tests.cluster import SERVICES
from tests.faults import disks, server
from tests.faults.sizes import TRANSCRIBERS, WITH_DATABASE
from tests.faults.verifier import REFUSALS


class Injection:
    """The faults of either size."""

    def __init__(self, run):
        self.run, self.size = run, run.size
        self.turns = defaultdict(threading.Lock)  # faults overlap, but not on one process
        self.kinds = {
            "suspend the server during a split": self.suspend,
            "time out after a confirmation": self.lose_reply,
            "damage a document's features": partial(self.damage, self._features),
            "damage a hand": partial(self.damage, self._hand),
            "damage a thumbnail": partial(self.damage, self._thumbnail),
            "an engine fails for one page": self.fail_one_page,
        }

    def kill(self, service, random):
        name = random.choice(TRANSCRIBERS) if service == "transcribe" else service
        with self.turns[name]:
            assert self.size.processes[name].poll() is None, f"{name} ended by itself"
            self.size.kill(name)
            self.size.start(name)
        return True

    def suspend(self, random):
        """With its children, for longer than a page may take. It counts if a split was under way."""
        name = "up" if "up" in self.size.processes else "ingest"
        splitting = "SELECT 1 FROM tasks WHERE kind = 'split' AND claim IS NOT NULL"
        self.run.owner.kind_wanted = "local"
        with self.turns[name], ExitStack() as resuming, suppress(AssertionError):  # the database is away
            if not _within(3, lambda: self.size.sql(splitting)):
                return False
            parent = psutil.Process(self.size.processes[name].pid)
            for process in (parent, *parent.children()):
                _signal(process, signal.SIGSTOP)
                resuming.callback(_signal, process, signal.SIGCONT)
            if self.size.sql(splitting):
                time.sleep(server.PAGE_SECONDS + random.uniform(1, 3))
                return True

    def damage(self, choose, random):
        """`choose` gives the keys, and how to tell that the damage has been met."""

        async def spoil(key):
            self.run.history.damaged.append(key)
            content, way = await blobs.get(key), random.choice(["cut", "zero", "delete"])
            if way == "delete":
                await blobs.delete(key)
            else:
                await blobs.put(key, content[: len(content) // 2] if way == "cut" else bytes(len(content)))

        in_hand = ", ".join(f"'{document_id}'" for document_id in ["", *self.run.owner.shelf])
        learning = f"SELECT id, hand_key FROM documents WHERE id IN ({in_hand}) AND hand_key IS NOT NULL"
        with self.turns["up"], suppress(AssertionError, Unavailable, MissingBlob, *REFUSALS):
            if found := self.size.sql(learning):
                blobs = self.size.place.blobs(read_only=False)
                keys, is_met = choose(blobs, random, *random.choice(found))
                for key in keys:
                    asyncio.run(spoil(key))
                return bool(keys) and _within(4, is_met)

    def _features(self, blobs, random, document_id, hand_key):
        """Of its verified pages. It counts once some have been made again."""

        def is_made_again(key):
            with suppress(MissingBlob):
                return integrity.is_whole(asyncio.run(blobs.get(key)))

        verified = f"SELECT image_hash FROM pages WHERE document_id = '{document_id}' AND taught_at IS NOT NULL"
        hashes = [image_hash for (image_hash,) in self.size.sql(verified) if image_hash]
        stored = [blob.key for blob in asyncio.run(blobs.listed(f"default/{document_id}/features/"))]
        keys = [key for key in stored if any(image_hash in key for image_hash in hashes[:3])]
        return keys, lambda: any(map(is_made_again, keys))

    def _hand(self, blobs, random, document_id, hand_key):
        """It counts once a reading has asked for it."""

        def is_missed():
            with suppress(*REFUSALS):
                self.run.owner.call("RereadPage", document_id=document_id, page=str(random.randint(4, 12)))
            return any(f"{server.HAND_LOST} {hand_key}" in log.read_text() for log in self.size.folder.glob("*.log"))

        return [hand_key], is_missed

    def _thumbnail(self, blobs, random, document_id, hand_key):
        stored = asyncio.run(blobs.listed(f"default/{document_id}/thumbnails/"))
        return [blob.key for blob in random.sample(stored, min(len(stored), 1))], lambda: True

    def fail_one_page(self, random):
        """The language model answers the next page that it sees with 500, for ever."""
        with self.turns["model"]:
            self.run.bad_page_wanted = chosen = threading.Event()
            if not chosen.wait(2):
                self.run.owner.kind_wanted = "model"
                chosen.wait(10)
            with self.run.model.lock:
                self.run.bad_page_wanted = None
            return chosen.is_set()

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
                    stored = self.size.sql(
                        f"SELECT 1 FROM revisions WHERE request_id = '{operation.fields['request_id']}'"
                    )
                person.finish(operation)
                return bool(stored) and operation.attempts[0] == "TimedOut"


class LaptopInjection(Injection):
    def __init__(self, run):
        super().__init__(run)
        self.kinds |= {
            "kill the server": partial(self.kill, "up"),
            "take the data folder away": self.unplug,
            "fill the data folder's disk": self.fill,
        }

    def unplug(self, random):
        """It leaves an empty mount point. What the server does meanwhile goes in the history."""
        data, away = self.size.data, self.size.disk / "away"
        with self.turns["up"]:
            data.rename(away)
            data.mkdir()
            try:
                time.sleep(random.uniform(1, 6))
                with suppress(httpx2.HTTPError):
                    health = self.size.api.http("GET", "/healthz").status_code
                    self.run.history.absences.append((health, [path.name for path in data.iterdir()]))
                    return True
            finally:
                shutil.rmtree(data)
                away.rename(data)

    def fill(self, random):
        """It counts once the server has had a write refused."""
        log = self.size.folder / "up.log"
        with self.turns["up"]:
            logged = log.stat().st_size
            with disks.full(self.size.disk):
                felt = _within(10, lambda: re.search(b"space left|disk is full", log.read_bytes()[logged:]))
                time.sleep(random.uniform(2, 6))
        return felt


class ClusterInjection(Injection):
    def __init__(self, run):
        super().__init__(run)
        self.kinds |= {f"kill {name}": partial(self.kill, name) for name in SERVICES} | {
            "stop a worker past its lease": self.stop_worker,
            "restart PostgreSQL": partial(self.restart, "postgres"),
            "restart S3": partial(self.restart, "seaweedfs"),
            "restart NATS": partial(self.restart, "nats"),
            "NATS comes back empty": partial(self.restart, "nats", empty=True),
            "deliver a message again": self.deliver_again,
            "lose a COMMIT's answer": self.lose_commit,
            "fill PostgreSQL's disk": partial(self.fill, "postgres"),
            "fill S3's disk": partial(self.fill, "seaweedfs"),
        }

    def stop_worker(self, random):
        name = random.choice([*TRANSCRIBERS, *TRANSCRIBERS, "ingest"])
        held = f"""SELECT due_at FROM tasks JOIN journal ON "row" ->> 'claim' = claim WHERE who = '{name}'"""
        with self.turns[name], suppress(AssertionError):  # the database is away
            if not self.size.sql(f"{held} AND due_at > {time.time()}"):
                return False
            self.size.processes[name].send_signal(signal.SIGSTOP)
            try:
                if leases := [float(due_at) for (due_at,) in self.size.sql(held) if float(due_at) > time.time()]:
                    time.sleep(max(max(leases) - time.time(), 0) + random.uniform(1.5, 3))
                return bool(leases)
            finally:
                self.size.processes[name].send_signal(signal.SIGCONT)

    def restart(self, name, random, empty=False):
        process = getattr(self.size, name).process
        with self.turns[name]:
            process.stop()
            if empty:
                shutil.rmtree(process.log.parent / "jetstream")
            time.sleep(random.uniform(0, 2))
            process.start()
        return True

    def fill(self, name, random):
        """It counts once the server has had a write refused."""
        process = getattr(self.size, name).process
        with self.turns[name]:
            logged, deadline = process.log.stat().st_size, time.monotonic() + 10
            with disks.full(self.size.disks[name]):
                while not (felt := b"space left" in process.log.read_bytes()[logged:]) and time.monotonic() < deadline:
                    time.sleep(0.2)
                time.sleep(random.uniform(2, 6))
            # SeaweedFS's index goes on refusing some folders' writes, though it passes for ready.
            if name == "seaweedfs" or process.running.poll() is not None or not process.ready():
                process.stop()
                process.start()
        return felt

    def deliver_again(self, random):
        async def overhear_and_repeat():
            client = await nats.connect(self.size.nats.url, allow_reconnect=False)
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
            self.size.to_postgres.doomed[name] = lost
            lost.wait(2)
            return self.size.to_postgres.doomed.pop(name, None) is None


def _signal(process, number):
    with suppress(psutil.NoSuchProcess):  # a child that was just ending
        process.send_signal(number)


def _within(seconds, check):
    deadline = time.monotonic() + seconds
    while not (holds := bool(check())) and time.monotonic() < deadline:
        time.sleep(0.1)
    return holds
