"""Long-lived, killable child processes for CPU work.

A child is a fresh interpreter (a fork is unsafe once gRPC is loaded) that runs `child_loop` and serves one call at a
time over its pipes. All waiting happens on the event loop. A call that ends without a reply kills its child, so an
idle child is always in a known state.

The parent imports every function that it has a child run, so those functions import heavy libraries in their bodies.
"""

import asyncio
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeVar, TypeVarTuple, cast

import psutil

from inkloop.core.errors import InkloopError, Unavailable
from inkloop.runtime import child_loop, running_time

Arguments = TypeVarTuple("Arguments")
Returned = TypeVar("Returned")

MEMORY_CHECK_SECONDS = 0.05
BYTES_PER_CHILD = 1_500_000_000
# The number of children sets the parallelism; thread pools inside each would only fight over the same cores.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}
# glibc would fetch each large array from the system afresh. A child gives its memory back between calls instead.
REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**27), "MALLOC_TRIM_THRESHOLD_": str(2**29)}
# Children parse what users upload, so they get only what an interpreter and its libraries need: no token or key.
INHERITED = re.compile(
    "PATH|HOME|USER|LOGNAME|TMPDIR|TEMP|TMP|TZ|LANG|LC_[A-Z]+|XDG_[A-Z]+_(HOME|DIRS)|FONTCONFIG_(FILE|PATH)"
    "|(LD|DYLD|DYLD_FALLBACK)_LIBRARY_PATH|CUDA_VISIBLE_DEVICES"
    "|PYTHON(HOME|UTF8|UNBUFFERED|DONTWRITEBYTECODE|PYCACHEPREFIX|NOUSERSITE|USERBASE)"
    "|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERNAME|USERPROFILE|(LOCAL)?APPDATA|PROCESSOR_[A-Z]+|NUMBER_OF_PROCESSORS"
)


def affordable_children() -> int:
    """One for each core, as far as memory goes."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().total // BYTES_PER_CHILD))


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
    return inherited | ONE_THREAD | REUSE_MEMORY | {"PYTHONPATH": os.pathsep.join(sys.path)}


class ChildFailed(InkloopError):
    """The child passed a limit, crashed, or raised an error that is not one of inkloop's own."""


class Children:
    def __init__(self, size: int) -> None:
        self._slots = asyncio.Semaphore(size)
        self._idle: list[_Child] = []
        self._busy: set[_Child] = set()
        self._closed = False

    async def call(
        self, function: Callable[[*Arguments], Returned], *args: *Arguments, seconds: float, megabytes: int
    ) -> Returned:
        """Runs a module-level function. `seconds` counts neither the wait for a free child, nor a suspension."""
        request = pickle.dumps((function, args))
        async with self._slots:
            child = await self._take()
            self._busy.add(child)
            try:
                self._check_open()  # again, since starting a child takes time
                reply = await child.ask(request, seconds, megabytes)
            except BaseException:
                await child.stop()
                self._check_open()
                raise
            finally:
                self._busy.remove(child)
            self._idle.append(child)

        result, error = pickle.loads(reply)
        if error is not None:
            raise error if isinstance(error, InkloopError) else ChildFailed(error)
        return cast(Returned, result)

    async def aclose(self) -> None:
        """Kills every child. Calls that are running or waiting raise Unavailable."""
        self._closed = True
        idle, self._idle = self._idle, []
        for child in self._busy:
            child.kill()
        await asyncio.gather(*(child.stop() for child in idle), *(child.process.wait() for child in self._busy))

    async def _take(self) -> "_Child":
        self._check_open()
        while self._idle:
            child = self._idle.pop()  # the most recently used has the warmest caches
            if child.process.returncode is None:
                return child
        return await _Child.start()

    def _check_open(self) -> None:
        task = asyncio.current_task()
        if self._closed and not (task and task.cancelling()):
            raise Unavailable("The server is shutting down. Try again when it is back.")


class _Child:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self.process, self._requests, self._replies = process, process.stdin, process.stdout
        self._interpreter: psutil.Process | None = None

    @classmethod
    async def start(cls) -> Self:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", child_loop.__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(),
            # A group of its own shields the child from Ctrl-C even before it has set its signal handlers.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        return cls(process)

    async def ask(self, request: bytes, seconds: float, megabytes: int) -> bytes:
        exchange = asyncio.create_task(self._exchange(request))
        try:
            async with running_time.timeout(seconds):
                while not exchange.done():
                    await asyncio.wait([exchange], timeout=MEMORY_CHECK_SECONDS)
                    if self._megabytes() > megabytes:
                        raise ChildFailed(f"The work needed more than {megabytes:,} MB of memory and was stopped.")
                if (reply := exchange.result()) is None:
                    raise ChildFailed(f"The process doing the work crashed (exit code {await self.process.wait()}).")
                return reply
        except TimeoutError:
            raise ChildFailed(f"The work took more than {seconds:g} seconds and was stopped.") from None
        finally:
            exchange.cancel()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()

    async def stop(self) -> None:
        self.kill()
        await asyncio.sleep(0)  # lets a cancelled exchange leave the pipe
        await self.process.communicate()  # unread output would keep the pipe open

    async def _exchange(self, request: bytes) -> bytes | None:
        """The reply, or None if the child died."""
        try:
            if self._interpreter is None:
                # On Windows, `process` can be a virtual environment's launcher, so the child says who it is.
                self._interpreter = psutil.Process(int(await self._receive()))
            self._requests.write(child_loop.LENGTH.pack(len(request)) + request)
            await self._requests.drain()
            return await self._receive()
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            return None

    async def _receive(self) -> bytes:
        (length,) = child_loop.LENGTH.unpack(await self._replies.readexactly(child_loop.LENGTH.size))
        return await self._replies.readexactly(length)

    def _megabytes(self) -> float:
        try:
            return self._interpreter.memory_info().rss / 2**20 if self._interpreter else 0
        except psutil.Error:
            return 0  # it died, which the exchange reports
