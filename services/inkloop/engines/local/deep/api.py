"""What a training's child process is asked to do. It loads the trainer only after it has given way."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from inkloop.core.layout import Layout

LOWEST_PRIORITY = 19


def give_way() -> None:
    """Lets this process have only the processor time that no other wants, on one core."""
    os.environ.update(JAX_PLATFORMS="cpu", PJRT_NPROC="1", NPROC="1")
    if sys.platform == "win32":
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        psutil.Process().nice(LOWEST_PRIORITY)
        with suppress(OSError):  # most Linux desktops share time out between sessions first, and a child has its own
            Path("/proc/self/autogroup").write_text(str(LOWEST_PRIORITY))


def add_page(image: bytes, is_table: bool, text: str | Layout, hand: bytes) -> None:
    from inkloop.engines.local.deep import trainer

    trainer.add_page(image, is_table, text, hand)


def begin(most_steps: int, done: int, checkpoint: bytes | None, slice_steps: int) -> int:
    from inkloop.engines.local.deep import trainer

    return trainer.begin(most_steps, done, checkpoint, slice_steps)


def train_slice() -> bytes:
    from inkloop.engines.local.deep import trainer

    return trainer.train_slice()
