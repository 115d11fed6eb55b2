"""Installs Debian's Chromium for the browser tests, unless there is one. It needs too many libraries to unpack."""

import os
import shutil
import subprocess
import sys

HEADLESS_SHELL = "chromium-headless-shell"  # the tests prefer it, and the benchmarks time the whole browser
PACKAGES = (HEADLESS_SHELL, "chromium", "fonts-dejavu-core", "fonts-liberation")
NO_CHROMIUM = (
    "The tests need Chromium. Install it (on Debian: sudo apt-get install chromium-headless-shell), "
    "or name it or Chrome in the variable CHROMIUM, and try again."
)


def apt_get(*arguments: str) -> bool:
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(["apt-get", "-qq", *arguments], env=environment, stdout=subprocess.DEVNULL).returncode == 0


def main() -> None:
    if shutil.which(os.environ.get("CHROMIUM", HEADLESS_SHELL)):
        return
    if "CHROMIUM" in os.environ:
        sys.exit(NO_CHROMIUM)
    if os.geteuid() == 0 and shutil.which("apt-get"):
        print("Installing Chromium", flush=True)
        apt_get("update")  # one unreachable source fails this, and may not be the one that matters
        apt_get("install", "--no-install-recommends", *PACKAGES)
    if not (shutil.which(HEADLESS_SHELL) or shutil.which("chromium")):
        sys.exit(NO_CHROMIUM)


if __name__ == "__main__":
    main()
