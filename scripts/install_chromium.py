"""Installs Debian's Chromium for the browser tests, unless there is one. It needs too many libraries to unpack."""

import os
import shutil
import subprocess
import sys

NO_CHROMIUM = (
    "The tests need Chromium. Install it (on Debian: sudo apt-get install chromium), "
    "or name it or Chrome in the variable CHROMIUM, and try again."
)


def apt_get(*arguments: str) -> bool:
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(["apt-get", "-qq", *arguments], env=environment, stdout=subprocess.DEVNULL).returncode == 0


def main() -> None:
    if shutil.which(os.environ.get("CHROMIUM", "chromium")):
        return
    if "CHROMIUM" in os.environ or os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit(NO_CHROMIUM)
    print("Installing Chromium", flush=True)
    apt_get("update")  # one unreachable source fails this, and may not be the one that matters
    if not apt_get("install", "--no-install-recommends", "chromium", "fonts-dejavu-core", "fonts-liberation"):
        sys.exit(NO_CHROMIUM)


if __name__ == "__main__":
    main()
