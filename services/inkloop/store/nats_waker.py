"""Waking workers through JetStream. A queue's replicas share one consumer, so each message wakes one idle worker."""

import asyncio
import logging
from contextlib import suppress

import nats
from nats.aio.client import Client
from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, RetentionPolicy, StreamConfig

from inkloop.core.errors import Unavailable
from inkloop.runtime import tracing

log = logging.getLogger(__name__)

STREAM = StreamConfig(
    name="INKLOOP",
    subjects=["inkloop.wake.*"],
    retention=RetentionPolicy.WORK_QUEUE,
    max_msg_size=1024,
    max_msgs_per_subject=16,  # one message is as good as another, so a backlog has no use
)
CONNECT_SECONDS = 10
UNUSABLE = "NATS cannot be used. Check `nats_url`, and that JetStream is on."


class NatsWaker:
    def __init__(self, client: Client) -> None:
        self.client, self.jetstream = client, client.jetstream()
        self.subscriptions: dict[str, JetStreamContext.PullSubscription] = {}

    @classmethod
    async def connect(cls, url: str) -> "NatsWaker":
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                waker = cls(await nats.connect(url, max_reconnect_attempts=-1, error_cb=_note_error))
                await waker.jetstream.add_stream(STREAM)
        except (TimeoutError, nats.errors.Error):
            raise Unavailable(UNUSABLE) from None
        return waker

    async def wake(self, queue: str) -> None:
        # The stream stores it all the same; waiting for its receipt would only slow the caller.
        with suppress(nats.errors.Error), tracing.span(f"publish inkloop.wake.{queue}", "PRODUCER"):
            await self.client.publish(f"inkloop.wake.{queue}")

    async def wait(self, queue: str, seconds: float) -> None:
        try:
            subscription = self.subscriptions.get(queue) or await self._subscribe(queue)
            try:
                for message in await subscription.fetch(1, timeout=seconds):
                    await message.ack()
            except TimeoutError:
                await subscription.consumer_info()  # silence is also what a server that came back empty gives
        except (TimeoutError, nats.errors.Error) as error:
            await _note_error(error)
            if lost := self.subscriptions.pop(queue, None):
                with suppress(nats.errors.Error):
                    await lost.unsubscribe()
            await asyncio.sleep(1)

    async def _subscribe(self, queue: str) -> JetStreamContext.PullSubscription:
        await self.jetstream.add_stream(STREAM)
        self.subscriptions[queue] = await self.jetstream.pull_subscribe(
            f"inkloop.wake.{queue}", queue, STREAM.name, ConsumerConfig(ack_policy=AckPolicy.EXPLICIT, ack_wait=5)
        )
        return self.subscriptions[queue]

    async def close(self) -> None:
        with suppress(nats.errors.Error, OSError):
            await self.client.close()


async def check(url: str) -> None:
    """Asks JetStream for its figures, which changes nothing."""

    async def say_nothing(_error: Exception) -> None:
        pass

    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            options = {"allow_reconnect": False, "max_reconnect_attempts": 1, "reconnect_time_wait": 0}
            async with await nats.connect(url, error_cb=say_nothing, **options) as client:
                await client.jetstream().account_info()
    except (OSError, ValueError, nats.errors.Error):
        raise Unavailable(UNUSABLE) from None


async def _note_error(error: Exception) -> None:
    log.warning("NATS: %s", type(error).__name__)
