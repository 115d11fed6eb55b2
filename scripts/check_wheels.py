"""Checks that inkloop installs without a compiler on the systems that its users have, even at the locked versions."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = {
    "Windows x86-64": "x86_64-pc-windows-msvc",
    "macOS arm64": "aarch64-apple-darwin",
    "macOS x86-64": "x86_64-apple-darwin",
    "Linux arm64": "aarch64-manylinux_2_28",
}
OLDEST_PYTHON = "3.11"
OLDEST_MACOS = "14.0"


def resolves_to_wheels(platform: str) -> bool:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "pyproject.toml", "--only-binary", ":all:"]
    command += ["--constraint", "requirements.lock", "--python-platform", platform, "--python-version", OLDEST_PYTHON]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL).returncode == 0


def main() -> None:
    if lacking := [name for name, platform in PLATFORMS.items() if not resolves_to_wheels(platform)]:
        sys.exit(f"The dependencies do not resolve to wheels for {', '.join(lacking)}. uv's reasons are above.")
    print(f"The dependencies resolve to wheels for {', '.join(PLATFORMS)}.")


if __name__ == "__main__":
    main()
