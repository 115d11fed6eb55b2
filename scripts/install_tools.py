"""Installs the programs that the checks and tests need, and links them into .tools/bin.

Each package has its own folder in a cache that all checkouts share, so a repeat costs nothing and a new package
leaves the others alone.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

# A conda-forge package at its version, and the programs to take from it.
CONDA_PACKAGES = {
    ("buf", "1.66.0"): ["buf"],
    ("etcd", "3.4.16"): ["etcd"],
    ("firefox", "157.0"): ["firefox"],  # it finds its other libraries where Chromium's are installed
    ("geckodriver", "0.37.1"): ["geckodriver"],
    ("kubernetes-client", "1.34.3"): ["kubectl"],
    ("kubernetes-helm", "4.2.0"): ["helm"],
    ("kubernetes-server", "1.34.3"): ["kube-apiserver"],
    ("grpcurl", "1.9.3"): ["grpcurl"],
    ("nodejs", "24.16.0"): ["node", "npm"],
    ("postgresql", "18.6"): ["initdb", "postgres", "pg_isready", "psql"],
    ("seaweedfs", "4.18"): ["weed"],
}
LINKS = Path(__file__).resolve().parents[1] / ".tools" / "bin"
# PostgreSQL refuses to run as root, and the user that runs it instead cannot enter root's home.
CACHE = Path("/var/cache/inkloop/tools") if os.geteuid() == 0 else user_cache_path("inkloop") / "tools"
NO_NATS = "The tests need nats-server. Install it (on a Mac: brew install nats-server), put it on PATH, and try again."


def main() -> None:
    os.umask(0o022)
    CACHE.mkdir(parents=True, exist_ok=True)
    LINKS.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        for (package, version), programs in CONDA_PACKAGES.items():
            folder = install_once(f"{package}-{version}", partial(from_conda_forge, f"{package} =={version}"))
            for program in programs:
                link(folder / "bin" / program)
        if nats_server := shutil.which("nats-server"):
            link(Path(nats_server))
        else:
            link(next(install_once("nats-server", nats_from_debian).glob("usr/*bin/nats-server")))


def install_once(name: str, install: Callable[[Path], None]) -> Path:
    folder = CACHE / name
    if not (folder / ".installed").exists():
        print(f"Installing {name} in {CACHE}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        install(folder)
        (folder / ".installed").touch()
    return folder


def from_conda_forge(requirement: str, folder: Path) -> None:
    import rattler  # slow to import, and most runs install nothing

    async def install() -> None:
        records = await rattler.solve(["conda-forge"], [requirement], virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, show_progress=False)

    asyncio.run(install())


def nats_from_debian(folder: Path) -> None:
    """Unpacks the package without installing it, which needs no root and starts no service."""
    if not shutil.which("apt-get"):
        sys.exit(NO_NATS)
    with TemporaryDirectory() as scratch:

        def apt_get(*arguments: str) -> bool:
            return subprocess.run(["apt-get", "-qq", *arguments], cwd=scratch).returncode == 0

        if not apt_get("download", "nats-server"):
            print("Trying again with fresh package lists", flush=True)
            Path(scratch, "lists", "partial").mkdir(parents=True)
            own_lists = ("-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}")
            apt_get(*own_lists, "update")  # one unreachable source fails this, and may not be the one that matters
            if not apt_get(*own_lists, "download", "nats-server"):
                sys.exit(NO_NATS)
        subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), folder], check=True)


def link(program: Path) -> None:
    shortcut, target = LINKS / program.name, program.resolve()
    if shortcut.resolve() != target:
        shortcut.unlink(missing_ok=True)
        shortcut.symlink_to(target)


if __name__ == "__main__":
    main()
