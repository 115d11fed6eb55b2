"""The program that each of `children`'s processes runs.

The main thread makes the calls. A second thread reads the requests, so it sees the pipe close when the parent dies,
even in the middle of a call. A message is its length and then its bytes; the child's first is its process id.
"""

import ctypes
import os
import pickle
import signal
import struct
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import BinaryIO

from inkloop.core.errors import InkloopError

LENGTH = struct.Struct("!Q")
PR_SET_PDEATHSIG = 1
REASON_CHARACTERS = 300
QUICK_SECONDS = 0.75  # of CPU time: more than decoding a page takes
IDLE_SECONDS = 0.1
RUN_SECONDS = 10


def main() -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.SIG_IGN)  # the parent stops gracefully, and may need this call's result
    if sys.platform == "linux":  # works even while native code holds the GIL, which would stall the reading thread
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    from_parent, to_parent = _take_pipes()
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_read_requests, args=(from_parent, requests), daemon=True).start()
    try:
        _send(to_parent, str(os.getpid()).encode())
        while True:
            _answer_for_a_while(requests, to_parent)
            give_back_memory()
    finally:
        os._exit(1)  # an orderly exit would wait for the reading thread's lock on its pipe


def _answer_for_a_while(requests: SimpleQueue[bytes], pipe: BinaryIO) -> None:
    """One long call, or a run of quick ones, which would spend much of their time on fetching memory again."""
    request, end = requests.get(), time.monotonic() + RUN_SECONDS
    with suppress(Empty):
        while True:
            started = time.process_time()
            _send(pipe, _answer(request))
            if time.process_time() - started > QUICK_SECONDS or time.monotonic() > end:
                return
            request = requests.get(timeout=IDLE_SECONDS)


def give_back_memory() -> None:
    """glibc keeps what large arrays leave behind, until the process is twice the size that it needs."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes off stdin and stdout, where a library's stray print would corrupt them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _read_requests(pipe: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    try:
        while header := pipe.read(LENGTH.size):
            requests.put(pipe.read(*LENGTH.unpack(header)))
    finally:
        os._exit(0)


def _answer(request: bytes) -> bytes:
    """The pickled pair of a result and an error. Other libraries' errors go as text, so the parent imports none."""
    try:
        function, args = pickle.loads(request)
        return pickle.dumps((function(*args), None))
    except InkloopError as error:
        return pickle.dumps((None, error))
    except Exception as error:
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        return pickle.dumps((None, reason[:REASON_CHARACTERS]))


def _send(pipe: BinaryIO, message: bytes) -> None:
    pipe.write(LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


if __name__ == "__main__":
    main()
