"""Small file systems that can be filled. Mounting one needs the mount namespace that `make faults` makes."""

import os
import subprocess
from contextlib import contextmanager, suppress

MEGABYTES = 512


@contextmanager
def small(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={MEGABYTES}m", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(folder):
    ballast, size = folder / "ballast", 0
    try:
        with ballast.open("wb") as file:
            for step in (2**24, 2**18, 2**12):
                with suppress(OSError):
                    while True:
                        os.posix_fallocate(file.fileno(), size, step)
                        size += step
        yield
    finally:
        ballast.unlink()
